// The server draws a diagram, with the same library that draws it for readers and exports.
import { Refusal, request } from "./server";

const drawn = new Map<string, string>();

export async function diagramFor(source: string): Promise<HTMLElement> {
  try {
    if (!drawn.has(source) && source.trim())
      drawn.set(source, (await request<{ picture: string }>("diagram", { source }, "POST")).picture);
  } catch (error) {
    const words = error instanceof Refusal ? error.message : "The diagram will be drawn when Disco can be reached.";
    return Object.assign(document.createElement("p"), { className: "small muted", textContent: words });
  }
  const src = drawn.get(source);
  return src
    ? Object.assign(new Image(), { className: "diagram", src, alt: `Diagram: ${source.slice(0, 300)}` })
    : document.createElement("span");
}
