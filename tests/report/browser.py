"""Just enough of the DevTools protocol to drive headless Chromium, over a pipe."""

import base64
import json
import os
import subprocess
from contextlib import contextmanager
from itertools import count

_FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"  # noqa: E501

_KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowRight": 39, "ArrowDown": 40}


class Page:
    def __init__(self, process):
        self._process, self._ids, self._session, self._unread, self.events = process, count(1), {}, b"", []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Network", "Log":
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        number = next(self._ids)
        self._process.stdin.write(
            json.dumps({"id": number, "method": method, "params": params, **self._session}).encode()
        )
        self._process.stdin.write(b"\0")
        return self._until(lambda message: message.get("id") == number)["result"]

    def open(self, path, width=1280, height=800, address=""):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        for url in "about:blank", path.as_uri() + address:
            self.events.clear()
            self.call("Page.navigate", url=url)
            self._until(lambda message: message.get("method") == "Page.loadEventFired")
        self.value("ready")

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def search(self, text):
        self.value("document.getElementById('search').select()")
        self.call("Input.insertText", text=text)

    def point_at(self, selector):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **self._middle(selector))

    def click(self, selector):
        place = self._middle(selector)
        for kind in "mouseMoved", "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        self.settle()

    def tap(self, selector):
        for kind, points in ("touchStart", [self._middle(selector)]), ("touchEnd", []):
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=points)
        self.settle()

    def press(self, key):
        for kind in "rawKeyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=_KEY_CODES[key])

    def back(self):
        self.value("new Promise(done => { addEventListener('popstate', done, {once: true}); history.back(); })")
        self.settle()

    def settle(self):
        self.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def is_in_view(self, selector):
        box = f"document.querySelector({json.dumps(selector)}).getBoundingClientRect()"
        return self.value(f"{box}.top > -1 && {box}.bottom < innerHeight + 1")

    def _middle(self, selector):
        place = self.value(
            f"{{const e = document.querySelector({json.dumps(selector)}); e.scrollIntoView({{block: 'nearest'}});"
            "const box = e.getBoundingClientRect(); ({x: box.x + box.width / 2, y: box.y + box.height / 2})}"
        )
        self.settle()
        return place

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def _until(self, is_wanted):
        while True:
            while b"\0" not in self._unread:
                chunk = self._process.stdout.read(1 << 20)
                assert chunk, "Chromium stopped"
                self._unread += chunk
            message, _, self._unread = self._unread.partition(b"\0")
            self.events.append(json.loads(message))
            if is_wanted(self.events[-1]):
                return self.events[-1]


@contextmanager
def chromium(program, profile):
    flags = [*_FLAGS.split(), "--remote-debugging-pipe", f"--user-data-dir={profile}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []  # it refuses to start as root otherwise
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            yield Page(process)
        finally:
            process.terminate()
