// An image pasted or dropped into an editor is stored, and its Markdown put at the cursor.
import { csrfToken, on } from "./dom.js";
import { toast } from "./toasts.js";

const NOT_SENT = "The image could not be sent.";

async function insert(file, area) {
  const body = new FormData();
  body.append("image", file);
  const headers = { "X-CSRFToken": csrfToken(), "HX-Request": "true" };
  try {
    const response = await fetch(area.form.dataset.images, { method: "POST", body, headers });
    const isRefusal = response.headers.get("Content-Type")?.startsWith("text/plain");
    if (!response.ok) return toast(isRefusal ? await response.text() : NOT_SENT, { failed: true });
    area.setRangeText(await response.text(), area.selectionStart, area.selectionEnd, "end");
    area.dispatchEvent(new Event("input", { bubbles: true }));
  } catch {
    toast(NOT_SENT, { failed: true });
  }
}

for (const type of ["paste", "drop"]) {
  on(type, "[data-images] textarea", (event, area) => {
    const data = event.clipboardData ?? event.dataTransfer;
    // Office programs put a picture of the copied text beside the text itself.
    if (!data.files.length || (type === "paste" && data.types.includes("text/plain"))) return;
    event.preventDefault();
    for (const file of data.files) insert(file, area);
  });
}
