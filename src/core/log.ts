/** One line about what happened. Fields are counts, codes, ids and paths: never stored text or a secret. */
export type Log = (
  event: string,
  fields?: Readonly<Record<string, string | number | boolean | undefined>>,
) => void;

export const silentLog: Log = () => {};
