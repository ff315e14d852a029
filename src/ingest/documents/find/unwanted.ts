// What a folder holds that nobody means to search. A file that is named outright is not checked against these.

const toolFolders = /^(\.git|\.hg|\.svn|\.jj|node_modules|__pycache__|\.venv|\.tox|\.\w+_cache|\.terraform)$/;

const kinds: [reason: string, name: RegExp][] = [
  [
    "it may hold keys",
    /^(\.env([.-].*|rc)?|id_(rsa|dsa|ecdsa|ed25519).*|[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg)|kubeconfig)$/,
  ],
  ["it may hold keys", /\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfvars|tfstate(\.backup)?)$/],
  [
    "it may hold keys",
    /^\.?(credentials|secrets?|auth|client_secret.*|service[-_]account.*)\.(json|ya?ml|toml|ini)$/,
  ],
  ["it may hold keys", /^\.?(credentials|secrets)$/],
  [
    "it is a lock file",
    /\.lock[b]?$|^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$|\.lock\.(json|hcl)$/,
  ],
  ["it is minified", /[.-]min\.([cm]?js|css)$|\.([cm]?js|css|ts)\.map$/],
  [
    "it is not text, PDF or DOCX",
    /\.(png|jpe?g|gif|webp|avif|heic|ico|svg|bmp|tiff?|mp[34]|mov|wav|ogg|webm|woff2?|[ot]tf|zip|t?gz|xz|zst|7z|tar|jar|exe|dll|so|dylib|[oa]|class|pyc|wasm|onnx|db|sqlite3?)$|^\.ds_store$/,
  ],
];

/** Version control, dependencies and caches, which are passed over without a word. */
export function belongsToTools(name: string): boolean {
  return toolFolders.test(name) || /^\.git(ignore|attributes|keep)$/.test(name);
}

export function whyUnwanted(name: string, isFolder: boolean): string | undefined {
  if (isFolder) return /^\.(ssh|aws|gnupg|kube|docker|azure)$/i.test(name) ? "it may hold keys" : undefined;
  return kinds.find(([, pattern]) => pattern.test(name.toLowerCase()))?.[0];
}

/** Bundles do not always say so in their names. Prose and data may have long lines, so only scripts and styles count. */
export function isMinified(path: string, text: string): boolean {
  return /\.([cm]?js|css)$/i.test(path) && text.length > 2000 && text.length / text.split("\n").length > 500;
}
