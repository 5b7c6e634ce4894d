"""The smallest engine: it executes each block in one namespace."""

import sys

import nbcheck_host as host


def main():
    sys.path.insert(0, "")
    namespace = {"__name__": "__main__"}
    for request in host.requests():
        filename = f"<block {request['block']}>"
        host.register(filename, request["block"])
        try:
            exec(compile(request["code"], filename, "exec"), namespace)
        except BaseException as error:
            host.reply(error)
        else:
            host.reply()
