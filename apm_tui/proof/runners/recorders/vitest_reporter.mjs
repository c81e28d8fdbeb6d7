// vitest takes a reporter only as the default export of an ES module. vitest.cjs has its code.
export default globalThis[Symbol.for("apm-tui vitest reporter")];
