declare module "*.lua" {
  const source: import("./script.js").LuaSource;
  export default source;
}
