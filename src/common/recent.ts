/** A map that keeps only the entries that were set last. */
export class Recent<Key, Value> extends Map<Key, Value> {
  constructor(private readonly most: number) {
    super()
  }

  override set(key: Key, value: Value): this {
    this.delete(key)
    for (const oldest of this.keys()) {
      if (this.size < this.most) break
      this.delete(oldest)
    }
    return super.set(key, value)
  }
}
