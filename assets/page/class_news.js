// Asks the server every few seconds whether the teacher has changed something, and has the page drawn again if so.
const PAUSE = 2500; // milliseconds

export default function ({ data, setTriggerValue }) {
  let timer, isRemoved = false;
  async function ask() {
    try {
      if (!document.hidden) {
        const news = await (await fetch(new URL(data.path, location.href), { signal: AbortSignal.timeout(20000) })).json();
        const hasChanged = Object.entries(data.seen).some(([name, mark]) => (news[name] ?? null) !== mark);
        if (hasChanged && !isRemoved) setTriggerValue("changed", Date.now());
      }
    } catch {
      // The connection is gone for now, and Streamlit says so itself.
    }
    if (!isRemoved) timer = setTimeout(ask, PAUSE);
  }
  timer = setTimeout(ask, PAUSE);
  return () => {
    isRemoved = true;
    clearTimeout(timer);
  };
}
