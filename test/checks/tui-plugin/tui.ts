// A plugin with no server half.
export default { id: "screen-only", setup() {} }
