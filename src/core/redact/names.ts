import { type Span, wordSet } from "./span.ts";

/**
 * What a name says of its value. A `password` may be any word; a `token` is rarely a plain one; a
 * `maybe` (a bare "key", "auth") counts only when the value looks random.
 */
export type Kind = "password" | "token" | "maybe";

const foreignPasswords =
  "passwort|kennwort|wachtwoord|contraseña|contrasena|clave|senha|palavra-passe|mot de passe|mdp|lösenord|passord|adgangskode|salasana|hasło|heslo|jelszó|şifre|parola|mật khẩu|kata sandi|пароль|κωδικός|كلمة المرور|كلمة السر|סיסמה|पासवर्ड|รหัสผ่าน|密码|密碼|口令|パスワード|暗証番号|비밀번호|암호";
const foreignTokens = "密钥|秘钥|金鑰|令牌|トークン|キー|토큰|токен|ключ|schlüssel|clé|chave";
export const foreignWords = `${foreignPasswords}|${foreignTokens}`.split("|");
const foreignPassword = new RegExp(`(?:${foreignPasswords})$`, "i");
const foreignToken = new RegExp(`(?:${foreignTokens})$`, "i");

/** Endings that tell one secret from another: `API_KEY_PROD`. */
const variants = wordSet(
  "prod production staging stage dev test live local old new base value confirm confirmation b64 base64 hex plain v",
);
/** Endings that make a name mean something else: `password_file`. */
const attributes = wordSet(`
  id ids name file path dir url uri endpoint type count length len size limit hash digest sha fingerprint ref arn env
  var header prefix field label version at time date expiry ttl policy usage address pattern regex format provider
`);
const secretKeys =
  /(?:api|access|secret|private|priv|signing|encryption|master|license|licence|auth|account|app|application|client|service|subscription|admin|shared|preshared|session|role|deploy|hmac|jwt|aes|write|unseal|recovery) ?key$/;
const openKeys =
  /(?:public|pub|publishable|cache|primary|foreign|partition|sort|idempotency|object|row|routing|host|project|issue|gpg|dedupe?) ?key$|(?:page|next|continuation|sync|cursor|cancellation|[be]os|pad|unk) ?token$/;

export function kindOf(name: string): Kind | undefined {
  if (foreignPassword.test(name)) return "password";
  if (foreignToken.test(name)) return "token";
  if (/^(?:OLDPWD|NOPASSWD|(?:proxy|fastcgi|uwsgi|grpc)_pass)$/.test(name)) return undefined;
  if (/^(?:seed|recovery) phrase$|mnemonic$/i.test(name)) return "password";
  const words = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g)?.map((word) => word.toLowerCase()) ?? [];
  while (words.length > 1 && variants.has(words.at(-1) ?? "")) words.pop();
  const phrase = words.join(" ");
  if (
    openKeys.test(phrase) ||
    phrase === "key data" ||
    phrase.includes("token type") ||
    attributes.has(words.at(-1) ?? "")
  ) {
    return phrase.endsWith("secret id") ? "maybe" : undefined;
  }
  if (/^pass$|(?:first|second|last|next|render|single|one|per|multi|to|boarding) pass$/.test(phrase))
    return "token";
  if (
    /pass ?(?:word|wd|phrase|code)$|pwd$|(?:\b|db|ssh|require|store|key|smtp)pass$|\b(?:pw|psk)$|(?:master|rediscli )auth$/.test(
      phrase,
    )
  ) {
    return "password";
  }
  if (
    /(?:secret|token|passwords|credentials?|\bcreds|\bpat|\bpin|\bbearer|\bkey data)$/.test(phrase) ||
    secretKeys.test(phrase)
  ) {
    return "token";
  }
  return /\b(?:key|auth|secrets|api ?keys)$|\b(?:password|secret|token|api ?key) /.test(phrase)
    ? "maybe"
    : undefined;
}

/** A name or word in a text that may introduce a secret. */
export interface Mention extends Span {
  readonly name: string;
  readonly kind: Kind;
}
