// Keeps the top bar's count of unread notices up to date.
const POLL_MS = 10000;
const bell = document.getElementById("bell");

async function count() {
  if (!bell || document.hidden) return;
  const response = await fetch(bell.dataset.countUrl, { headers: { "HX-Request": "true" } });
  if (!response.ok) return;
  const unread = Number(await response.text());
  bell.querySelector("#unread-count").textContent = unread > 99 ? "99+" : unread;
  bell.querySelector(".bell-count").hidden = !unread;
}

// Offline, the count stays as it was.
const quietly = () => count().catch(() => {});
setInterval(quietly, POLL_MS);
document.addEventListener("visibilitychange", quietly);
