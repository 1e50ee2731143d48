// Bundles the editor into static/editor/, with the licences of all that is in the bundle.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const OUT = "../../../static/editor";

// The page's own modules stay outside the bundle, so that there is one of each.
const pageModules = {
  name: "page modules",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^disco\// }, ({ path }) => ({
      path: path.replace("disco/", "../js/"),
      external: true,
    })),
};

const { metafile } = await build({
  entryPoints: ["src/main.ts"],
  outfile: `${OUT}/editor.js`,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  metafile: true,
  legalComments: "none",
  banner: { js: "// Built from disco/documents/editor. The licences are in LICENSES.txt." },
  plugins: [pageModules],
});

const folders = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
const licences = [...folders].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
});
writeFileSync(`${OUT}/LICENSES.txt`, licences.join("\n----\n\n"));
