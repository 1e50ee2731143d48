(() => {
  const root = document.documentElement;
  // A browser may deny storage to a file opened from a mail or a share.
  const stored = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  const chosen = stored((storage) => storage.getItem("theme"));
  if (chosen) root.dataset.theme = chosen;

  addEventListener("DOMContentLoaded", () => {
    const toggle = document.getElementById("theme");
    toggle.hidden = false;
    toggle.addEventListener("click", () => {
      const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
      stored((storage) => storage.setItem("theme", root.dataset.theme));
    });

    const links = [...document.querySelectorAll(".sidebar a")];
    const follow = () => {
      const isAtEnd = scrollY > 0 && innerHeight + scrollY >= root.scrollHeight - 2;
      const line = isAtEnd ? innerHeight : innerHeight / 4;
      const reached = links.findLast((link) => document.querySelector(link.hash).getBoundingClientRect().top < line);
      for (const link of links) link.ariaCurrent = link === reached ? "location" : null;
    };
    addEventListener("scroll", follow, { passive: true });
    follow();
  });
})();
