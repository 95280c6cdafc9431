/** Measures working time. It does not follow the wall clock, which can be set back or run on while a laptop sleeps. */
export class Stopwatch {
  private runningSince: number | undefined = performance.now()

  /** `ms` have passed already. */
  constructor(private ms: number) {}

  setPaused(paused: boolean): void {
    this.ms = this.elapsedMs()
    this.runningSince = paused ? undefined : performance.now()
  }

  elapsedMs(): number {
    return this.ms + (this.runningSince === undefined ? 0 : performance.now() - this.runningSince)
  }
}
