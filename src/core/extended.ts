/** `{ ...base, ...more }`, for code that runs on every event: in Node 20 a spread that adds fields is five times slower. */
export function extended<Base extends object, More extends object>(
  base: Base,
  more: More,
): Omit<Base, keyof More> & More {
  return Object.assign({}, base, more);
}
