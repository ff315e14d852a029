import { isDescription, looksChosen, looksRandom, namesSecret } from "./judge.ts";
import type { Mention } from "./names.ts";
import type { Value } from "./values.ts";

/** A form's label: `"password": "Password"`. */
const formLabel = /^(?:Password|Passwort|Contraseña|Senha):?$/;

/** Whether a value known to be a literal is the kind of thing that its name promises. */
export function fitsLiteral({ name, kind }: Mention, { text }: Value): boolean {
  const isVariable = /^[A-Z\d_]+$/.test(name);
  if (kind === "maybe") {
    // Under a bare "key", hexadecimal is usually a hash or an id.
    return (
      text.length >= 16 &&
      looksRandom(text) &&
      /^[\w+/=.~-]+$/.test(text) &&
      (isVariable || !/^(?:\w+[-_:])?[a-f\d-]+$|[/.].*[/.]/.test(text))
    );
  }
  if (/\s/.test(text)) {
    if (/^(?:Bearer|Basic) /.test(text) || namesSecret(text.replace(/[\d!,']/g, ""))) return false;
    return kind === "password" || (/secret|_key/i.test(name) && name !== "secret");
  }
  if (kind === "password")
    return (
      text.length >= 3 &&
      !formLabel.test(text) &&
      !(text.includes("_") && text.toLowerCase() === name.toLowerCase())
    );
  if (isVariable && /SECRET$/.test(name)) return text.length >= 3;
  if (/^\d+$/.test(text)) return text.length >= (/pin$/i.test(name) ? 4 : 8);
  if (looksChosen(text)) return text.length >= 6;
  if (/^(?:pass|pin|credentials?|creds)$/i.test(name)) return false;
  if (/^token$/.test(name)) return text.length >= 20 && !namesSecret(text);
  return (
    text.length >= 6 && (isVariable || !isDescription(text)) && text.toLowerCase() !== name.toLowerCase()
  );
}
