"""A report open in real headless Firefox, driven over WebDriver BiDi. Playwright needs a build of its own."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.support.commands import wait_until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PULSEAUDIO = shutil.which("pulseaudio")
ENTER, TAB, ESCAPE, RIGHT, DOWN = "\ue007", "\ue004", "\ue00c", "\ue014", "\ue015"


class FirefoxPage:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, count(1), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(60)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, file):
        self._send("browsingContext.navigate", context=self._context, url=file.as_uri(), wait="complete")

    def evaluate(self, expression):
        target = {"context": self._context}
        reply = self._send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return reply["result"].get("value")

    def wait_for(self, expression):
        wait_until(lambda: self.evaluate(expression), 30)

    def click(self, selector):
        element = f"document.querySelector({selector!r})"
        self.evaluate(f"{element}.scrollIntoView({{block: 'center', behavior: 'instant'}})")
        box = json.loads(self.evaluate(f"JSON.stringify({element}.getBoundingClientRect())"))
        move = {
            "type": "pointerMove",
            "x": int(box["x"] + box["width"] / 2),
            "y": int(box["y"] + box["height"] / 2),
        }
        self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    def type(self, keys):
        self._act("key", [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])


@contextmanager
def _silent_loudspeaker(folder):
    """Starts a sound server of its own, since Firefox plays nothing without one. Yields its address."""
    socket = folder / "sound"
    modules = "module-null-sink", f"module-native-protocol-unix socket={socket} auth-anonymous=1"
    command = [
        PULSEAUDIO,
        "-n",
        "--exit-idle-time=-1",
        "--use-pid-file=no",
        *(f"--load={each}" for each in modules),
    ]
    own = os.environ | {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
    with subprocess.Popen(command, env=own, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(socket.exists, 30)
            yield f"unix:{socket}"
        finally:
            server.terminate()


@contextmanager
def firefox(folder):
    """Yields a page. Downloads go into the folder, and any error in the console fails the test."""
    profile, log = folder / "profile", folder / "firefox.log"
    profile.mkdir()
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with (
        _silent_loudspeaker(folder) as sound,
        log.open("w") as output,
        subprocess.Popen(
            command, stdout=output, stderr=output, env=os.environ | {"PULSE_SERVER": sound}
        ) as process,
    ):
        try:
            wait_until(lambda: "ws://" in log.read_text())
            with connect(re.search(r"ws://\S+", log.read_text())[0] + "/session", proxy=None) as socket:
                yield (page := FirefoxPage(socket))
                assert not page.errors, page.errors
        finally:
            process.terminate()
