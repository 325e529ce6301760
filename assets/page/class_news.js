// Asks the server every few seconds whether the teacher has changed something, and has the page drawn again if so.
const PAUSE = 2500; // milliseconds

// Streamlit calls this again whenever the data changes. The page has one loop, which uses the latest call's arguments.
export default function (latest) {
  const isWatching = Boolean(window.sentembClassNews);
  window.sentembClassNews = latest;
  if (!isWatching) setTimeout(ask, PAUSE);
}

async function ask() {
  try {
    if (!document.hidden) {
      const address = new URL(window.sentembClassNews.data.path, location.href);
      const news = await (await fetch(address, { signal: AbortSignal.timeout(20000) })).json();
      const { data, setTriggerValue } = window.sentembClassNews;
      const hasChanged = Object.entries(data.seen).some(([name, mark]) => (news[name] ?? null) !== mark);
      if (hasChanged) setTriggerValue("changed", Date.now());
    }
  } catch {
    // The connection is gone for now, and Streamlit says so itself.
  }
  setTimeout(ask, PAUSE);
}
