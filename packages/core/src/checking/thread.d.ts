declare module "*?thread" {
  /** The module and all that it imports of ours, as one script. */
  const source: string;
  export default source;
}
