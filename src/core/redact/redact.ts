/** Raised whenever the rules improve, so that stored history is scanned again. */
export const redactionVersion: number = 1;

/** Replaces the value of each secret with `[redacted]`, keeping the words around it. */
export function redact(text: string): string {
  return text
    .replace(/\b(?:sk-|gh[pousr]_|xox[abp]-)[\w-]{20,}/g, "[redacted]")
    .replace(/((?:PASSWORD|TOKEN|SECRET|API_KEY)=)[^\s$]\S*/g, "$1[redacted]");
}
