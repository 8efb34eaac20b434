// The checkout's own lockfile would otherwise be taken for this project's.
export default { turbopack: { root: import.meta.dirname } };
