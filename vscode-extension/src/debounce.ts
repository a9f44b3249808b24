/** Runs `action` once calls have paused, so that typing or holding a key costs one request. */
export function debounce(action: () => void, milliseconds = 200): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}
