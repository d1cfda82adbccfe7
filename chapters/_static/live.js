// Edit and run a page's cells, in Pyodide. Nothing more loads until the reader asks.
// PyScript's editor prints only text, and JupyterLite is an application beside the page, so neither
// can put a new picture in the place of a stored one.
(() => {
  const WORKER = new URL("live-worker.js", document.currentScript.src);
  const make = (name, properties) => Object.assign(document.createElement(name), properties);
  const button = (textContent, onclick) => make("button", { type: "button", textContent, onclick });

  let worker = null;
  let ran = []; // the source of each cell, from the first, that this Python has run
  let interrupt = null; // while a cell runs, ends the wait for it

  class Cell {
    constructor(box, index) {
      this.box = box;
      this.listing = box.querySelector(".cell_input > div");
      this.source = this.listing.querySelector("pre").textContent.trimEnd();
      this.output = box.querySelector(".cell_output") ?? box.appendChild(make("div", { className: "cell_output" }));
      this.stored = [...this.output.childNodes];

      this.editor = make("textarea", { value: this.source, hidden: true, spellcheck: false, wrap: "off" });
      this.editor.ariaLabel = `Code of cell ${index + 1}. Shift and Enter runs it.`;
      this.editor.autocapitalize = "off";
      this.editor.setAttribute("autocorrect", "off");
      this.editor.setSelectionRange(0, 0); // or a narrow screen opens at the end of the last line
      this.editor.oninput = () => this.fit();
      this.editor.onkeydown = (event) => {
        if (event.key !== "Enter" || !event.shiftKey) return;
        event.preventDefault();
        runUpTo(index);
      };

      this.status = make("span", { role: "status" });
      this.runButton = button("Run", () => (interrupt ? stop() : runUpTo(index)));
      const bar = make("div", { className: "fl-live" });
      bar.append(button("Edit", () => this.edit()), this.runButton, button("Reset all", reset), this.status);
      this.listing.after(this.editor, bar);
    }

    fit() {
      this.editor.rows = this.editor.value.split("\n").length + 1;
    }

    edit() {
      [this.listing.hidden, this.editor.hidden] = [true, false];
      this.fit();
      this.editor.focus();
    }

    show({ printed, html, error }) {
      const parts = [];
      if (printed) parts.push(make("pre", { textContent: printed }));
      if (html) parts.push(make("div", { className: "output text_html", innerHTML: html }));
      if (error) parts.push(make("pre", { className: "fl-error", textContent: error }));
      this.output.replaceChildren(...parts);
    }

    reset() {
      [this.listing.hidden, this.editor.hidden] = [false, true];
      [this.editor.value, this.status.textContent] = [this.source, ""];
      this.output.replaceChildren(...this.stored);
    }
  }

  // Resolves to what the cell printed, showed and raised, or to null if it was stopped.
  function execute(source) {
    worker ??= new Worker(WORKER, { type: "module" });
    return new Promise((resolve, reject) => {
      interrupt = () => resolve(null);
      worker.onmessage = ({ data }) => (data.broken ? reject(data.broken) : resolve(data));
      worker.onerror = () => reject("its files did not load");
      worker.postMessage(source);
    });
  }

  // A cell needs those above it, so first run any that Python has not seen as they now stand.
  async function runUpTo(last) {
    if (interrupt) return;
    const say = (words) => (cells[last].status.textContent = words);
    if (location.protocol === "file:") return say("To run cells, serve this folder: python -m http.server");
    const first = cells.findIndex((cell, i) => i === last || ran[i] !== cell.editor.value);
    ran = ran.slice(0, first);
    cells.forEach((cell) => ([cell.runButton.textContent, cell.status.textContent] = ["Stop", ""]));
    try {
      for (const cell of cells.slice(first, last + 1)) {
        say(worker ? "Running…" : "Loading Python…");
        const source = cell.editor.value, result = await execute(source);
        if (!result) return say("Stopped.");
        cell.show(result);
        if (result.error) return say(cell === cells[last] ? "This cell failed." : "A cell above failed.");
        ran.push(source);
      }
      say("Done.");
    } catch (reason) {
      stop();
      say(`Python could not run: ${reason}`);
    } finally {
      interrupt = null;
      cells.forEach((cell) => (cell.runButton.textContent = "Run"));
    }
  }

  function stop() {
    worker?.terminate();
    interrupt?.();
    [worker, ran] = [null, []];
  }

  function reset() {
    stop();
    cells.forEach((cell) => cell.reset());
  }

  const cells = [...document.querySelectorAll("article div.cell")].map((box, i) => new Cell(box, i));
  document.querySelector("article h1").after(make("p", {
    className: "fl-online",
    textContent: "You can edit and run every cell here, with nothing to install. The first run downloads Python (19 MB).",
  }));
})();
