/** Adds what PDF.js needs to read text and Node 20 lacks. Only the reading thread's globals are changed. */
export function completeRuntime(): void {
  const iterators = Object.getPrototypeOf(Object.getPrototypeOf([].values()));
  supply(globalThis, "Iterator", { prototype: iterators });
  for (const name of ["find", "some"] as const) {
    supply(iterators, name, function (this: Iterable<unknown>, test: (item: unknown) => boolean) {
      return [...this][name](test);
    });
  }
  supply(ArrayBuffer.prototype, "transferToFixedLength", function (this: ArrayBuffer, length: number) {
    return this.slice(0, length);
  });
}

function supply(owner: object, name: string, value: unknown): void {
  if (!(name in owner)) Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}
