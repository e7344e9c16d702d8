document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".command button")) return;
  const code = target.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    target.textContent = "Copied";
  } catch {
    // The clipboard is closed to pages served over plain HTTP.
    target.textContent = "Selected";
  }
  setTimeout(() => (target.textContent = "Copy"), 1500);
});

document.getElementById("filter")?.addEventListener("input", ({ target }) => {
  const wanted = target.value.toLowerCase();
  for (const row of document.querySelectorAll(".heat tbody tr")) {
    const text = [...row.querySelectorAll("th, .verdict")].map((cell) => cell.textContent).join(" ");
    row.hidden = !text.toLowerCase().includes(wanted);
  }
});
