/** Runs tasks one at a time, in the order that they were asked for. */
export class Mutex {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#last.then(task);
    this.#last = result.catch(() => {});
    return result;
  }
}

/** The promise's value, or `undefined` once the time is up. The work itself goes on. */
export function within<T>(deadlineMs: number, promise: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, deadlineMs, undefined);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
