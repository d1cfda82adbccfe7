// Runs cells for live.js, off the page's thread so that an endless loop can be stopped.
const RUNNER = `
import contextlib, io, json, linecache, traceback
from pyodide.code import eval_code

names = {"__name__": "__main__"}

class Printed(io.StringIO):
    def write(self, text):  # a loop that prints for ever must not fill the memory
        return super().write(text[: max(0, 20_000 - self.tell())])

def run(source):
    name = f"<cell {hash(source) % 10**6}>"
    linecache.cache[name] = len(source), None, source.splitlines(True), name
    printed, html, error = Printed(), "", ""
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            value = eval_code(source, names, filename=name)
            if hasattr(value, "_repr_html_"):
                html = value._repr_html_()
            elif value is not None:
                print(repr(value))
    except BaseException as raised:
        report = traceback.TracebackException.from_exception(raised)
        report.stack[:] = [frame for frame in report.stack if frame.filename.startswith("<cell")]
        error = "".join(report.format())
    return json.dumps({"printed": printed.getvalue(), "html": html, "error": error})

run
`;

async function start() {
  const wheel = fetch("python/numpy.whl").then((response) => response.arrayBuffer());
  const { loadPyodide } = await import("./python/pyodide.mjs");
  const pyodide = await loadPyodide();
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(await wheel, "wheel", { extractDir });
  return pyodide.runPython(RUNNER);
}

const started = start();
onmessage = ({ data }) =>
  started
    .then((run) => postMessage(JSON.parse(run(data))))
    .catch((error) => postMessage({ broken: String(error) }));
