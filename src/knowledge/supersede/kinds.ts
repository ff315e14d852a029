import { classes, words } from "./lexicon.ts";

/**
 * Well-known alternatives to one another. They tell that "switched to pnpm" bears on "we use npm" when the two
 * share no word. A value that is not listed is still judged, by the words around it.
 */
export const kinds = classes(
  {
    database: "postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb cockroachdb cassandra",
    packages: "npm pnpm yarn bun pip poetry uv pipenv conda",
    test: "jest vitest mocha jasmine pytest unittest cypress playwright selenium",
    editor: "vim neovim emacs vscode zed sublime helix intellij webstorm pycharm",
    ci: "jenkins circleci travis buildkite teamcity github-actions",
    cloud: "aws gcp azure heroku vercel netlify fly.io digitalocean hetzner",
    bundler: "webpack vite rollup esbuild parcel",
    lint: "eslint biome prettier oxlint ruff flake8 pylint",
    ui: "react vue svelte angular",
    language: "python javascript typescript rust golang java kotlin ruby php swift scala elixir",
    tracker: "jira linear trello asana youtrack",
    chat: "slack discord mattermost",
    shell: "bash zsh fish powershell nushell",
    browser: "chrome firefox safari brave",
    os: "ubuntu debian fedora arch nixos macos windows linux",
    indent: "tabs spaces",
    theme: "dark light",
    progress: "open closed blocked unblocked done finished pending merged resolved",
    visibility: "public private",
    colour: "red orange yellow green blue purple pink brown black white grey gray blonde",
    units: "metric imperial celsius fahrenheit",
    length: "short brief concise terse long detailed verbose thorough",
    phone: "iphone pixel galaxy android oneplus",
    laptop: "macbook thinkpad xps chromebook",
    car: "toyota honda ford tesla bmw audi volkswagen vw volvo subaru mazda kia hyundai nissan skoda",
    diet: "vegan vegetarian pescatarian omnivore keto paleo",
    marital: "single engaged married divorced widowed",
  },
  words,
);

/** The nouns for those kinds, where they are not the kind's own name. */
export const kindNouns = classes({
  database: "database db datastore",
  packages: "package-manager",
  editor: "editor ide",
  cloud: "cloud hosting",
  lint: "lint linter",
  car: "car drive vehicle",
  phone: "phone smartphone",
  theme: "theme mode",
});
