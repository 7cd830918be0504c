"""Drives headless Chromium through its DevTools pipe, on local files only."""

import base64
import fcntl
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
]

BUILT = """new Promise(function wait(done) {
  if (document.querySelector("main[aria-busy=false]")) done(); else setTimeout(wait, 20, done);
})"""


class Browser:
    """One tab. `problems` collects script errors, and `requests` every address that it asks for."""

    def __enter__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        (commands, to_browser), (from_browser, answers) = os.pipe(), os.pipe()

        def connect():
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, answers)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            [shutil.which("chromium"), *FLAGS, *as_root, f"--user-data-dir={self.profile.name}"],
            preexec_fn=connect,
            close_fds=False,
            stderr=subprocess.DEVNULL,
        )
        os.close(commands)
        os.close(answers)
        self.pipes, self.unread = (to_browser, from_browser), b""
        self.problems, self.requests, self.number, self.session = [], [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        for end in self.pipes:
            os.close(end)
        self.process.wait()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.pipes[1], 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        event = message.get("method")
        if event in ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"):
            self.problems.append(message)
        elif event == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        return message

    def call(self, method, **params):
        self.number += 1
        message = {"id": self.number, "method": method, "params": params, **self.session}
        os.write(self.pipes[0], json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.number:
            pass
        assert "result" in answer, answer
        return answer["result"]

    def value(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, (script, answer)
        return answer["result"].get("value")

    def look(self, width=1280, scheme="light"):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[feature])

    def load(self, path):
        self.requests.clear()
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while self.receive().get("method") != "Page.loadEventFired":
            pass

    def open(self, path):
        self.load(path)
        self.value(BUILT)

    def each(self, selector, expression="innerText"):
        """The value of `e.EXPRESSION` for each element e that matches."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{found}.map((e) => e.{expression})")

    def text(self, selector):
        return "\n".join(self.each(selector))

    def act(self, selector, statement="e.click()"):
        """Runs `statement` on the first element e that matches, and lets its events arrive."""
        self.value(f"""{{ const e = document.querySelector({json.dumps(selector)}); {statement}; }}
            new Promise((done) => requestAnimationFrame(() => setTimeout(done)))""")

    def type(self, selector, text):
        """Gives a field or a menu a new value, as a user would."""
        events = "for (const name of ['input', 'change']) e.dispatchEvent(new Event(name))"
        self.act(selector, f"e.value = {json.dumps(text)}; {events}")

    def press(self, key):
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key)

    def leave_and_return(self, link):
        """Follows a link to another document, and then goes back."""
        for script in f"document.querySelector({json.dumps(link)}).click()", "history.back()":
            self.value(f"setTimeout(() => {script})")
            while self.receive().get("method") != "Page.frameNavigated":
                pass
        self.value(BUILT)

    def printed(self):
        """The text on each sheet, without white space, as lines may break anywhere."""
        pdf = base64.b64decode(self.call("Page.printToPDF")["data"])
        text = subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=pdf).decode()
        return ["".join(sheet.split()) for sheet in text.split("\f")[:-1]]
