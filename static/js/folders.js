// A chosen folder is zipped here and takes the file's place, so that a repository's code is never sent.
import { on } from "./dom.js";
import { toast } from "./toasts.js";
import { zip } from "./zip.js";

const PAGE = /\.(html?|docx|odt|rtf)$/i;
const SHOWN = /\.(png|jpe?g|gif|webp|csv)$/i;

// The pictures and tables that the pages refer to.
async function namedIn(pages, all, limit) {
  const candidates = all.filter((file) => SHOWN.test(file.name));
  if (!candidates.length || pages.reduce((sum, file) => sum + file.size, 0) > limit) return [];
  const texts = await Promise.all(pages.map((file) => file.text().catch(() => "")));
  const named = texts.join("\n").split("\n").filter((line) => /\.(png|jpe?g|gif|webp|csv)/i.test(line)).join("\n");
  return candidates.filter((file) => {
    const name = file.name.replace(/_all\.csv$/, ".csv");
    return named.includes(name) || named.includes(encodeURI(name));
  });
}

on("click", "[data-choose-folder]", (event, button) => button.nextElementSibling.click());

on("change", "[data-folder]", async (event, picker) => {
  const { wanted, skipped, manifest, limit } = picker.dataset;
  const pathOf = (file) => file.webkitRelativePath.replace(/^\.+/, "");
  const [isWanted, isSkipped] = [new RegExp(wanted, "i"), new RegExp(skipped)];
  const all = [...picker.files].filter((file) => !isSkipped.test(pathOf(file)));
  picker.value = "";
  // A folder that Disco exported goes whole, with its images.
  const homes = all.filter((file) => file.name === manifest).map((file) => pathOf(file).slice(0, -manifest.length));
  const texts = all.filter((file) => isWanted.test(file.name));
  const pages = texts.length ? texts : all.filter((file) => PAGE.test(file.name));
  const shown = new Set([...pages, ...(await namedIn(pages, all, Number(limit)))]);
  const files = all.filter((file) => shown.has(file) || homes.some((home) => pathOf(file).startsWith(home)));
  if (!files.length) return toast("That folder holds no documents.", { failed: true });
  if (files.length > 0xffff || files.reduce((sum, file) => sum + file.size, 0) > Number(limit)) {
    return toast("That folder holds too much to send. Choose the folder of the specs or decisions in it.", { failed: true });
  }
  try {
    const packed = await zip(files.map((file) => [pathOf(file), file]));
    const chosen = new DataTransfer();
    chosen.items.add(new File([packed], `${pathOf(files[0]).split("/")[0]}.zip`));
    picker.form.elements.file.files = chosen.files;
    toast(`${files.length} ${files.length === 1 ? "file is" : "files are"} ready to preview.`);
  } catch {
    toast("A file in that folder could not be read.", { failed: true });
  }
});
