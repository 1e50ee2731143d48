// Whoever pressed "PDF" wants the file, so it is saved as soon as its job is done.
document.addEventListener("htmx:afterSettle", () => {
  for (const link of document.querySelectorAll("a[data-download]")) {
    link.removeAttribute("data-download");
    link.click();
  }
});
