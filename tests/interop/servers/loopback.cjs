// Preloaded into Node, binds every TCP server to loopback: the conformance suite's mocks would
// take all interfaces. They read their port straight after `listen(0)`, and passing a host there
// makes it asynchronous, so the step below it is wrapped instead.
const { Server } = require("node:net");

const bind = Server.prototype._listen2;
Server.prototype._listen2 = function (_address, port, _family, ...rest) {
  return bind.call(this, "127.0.0.1", port, 4, ...rest);
};
