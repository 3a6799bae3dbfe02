"""One function of LLVM's optimised IR, read into blocks of values."""

import re

from labkit.toolchain.avr_code.intrinsics import SIGN, Builder
from labkit.toolchain.avr_code.llvm_text import Module, Type, Words
from labkit.toolchain.avr_code.local_arrays import lay_out
from labkit.toolchain.avr_code.ssa import POINTER_BITS, Block, Function, Unsupported, Value, constant

_BINARY = {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"}
_FLOAT_HELPERS = {"fadd": "__addsf3", "fsub": "__subsf3", "fmul": "__mulsf3", "fdiv": "__divsf3"}
_LARGEST_FRAME = 8192  # bytes; LLVM is left to refuse what no chip holds


class Reader(Builder):
    """Local arrays lie from the frame's byte `first_local` on."""

    def __init__(self, module: Module, first_local: int) -> None:
        super().__init__()
        self.module, self.first_local = module, first_local
        self.frame = Value("frame", POINTER_BITS)
        self.named: dict[str, Value] = {}
        self.labelled: dict[str, Block] = {}
        self.inputs: dict[tuple[str, str], list[Value]] = {}  # to a block's parameters, by the edge's two labels
        self.promised: dict[Value, tuple[int, int]] = {}

    def read(self, definition: re.Match[str]) -> Function:
        head = definition["head"]
        words = Words(head[head.index("@") :], self.module, self.local)
        words.take(), words.take()
        params = words.listed(")")
        for param in params:
            param.op = "parameter"
        for low, high, name in re.findall(r"range\(i\d+ (-?\d+), (-?\d+)\)[ a-z]* (%\d+)", head):
            value = self.named[name]
            self.promised[value] = (int(low), int(low) + (int(high) - 1 - int(low)) % (1 << value.bits))
        text = re.sub(r"\[\n([^]]*)\]", lambda cases: cases[1].replace("\n", " "), definition["body"])
        _, *pieces = re.split(r"^([\w.]+):.*\n", f"{len(params)}:\n{text}", flags=re.MULTILINE)
        bodies = {f"%{label}": body.splitlines() for label, body in zip(pieces[::2], pieces[1::2], strict=True)}
        self.labelled = {label: Block() for label in bodies}
        arrays = lay_out(bodies, self.module, self.first_local)
        if (end := max([self.first_local, *(span.stop for span in arrays.values())])) > _LARGEST_FRAME:
            raise Unsupported("a huge frame")
        entry = self.block = self.labelled[f"%{len(params)}"]
        for name, span in arrays.items():
            self.local(name, POINTER_BITS).args = [self.binary("add", self.frame, span.start)]
        for label, lines in bodies.items():
            for line in lines:
                if " = phi " in line:
                    self.phi(label, Words(line, self.module, self.local))
        for label, lines in bodies.items():
            self.block = self.labelled[label]
            for line in lines:
                if line and not re.search(" = (phi|alloca) ", line):
                    self.line(label, line)
        public, place = not head.startswith("internal"), self.module.place(head)
        return Function(definition["name"], public, params, [entry], place, end - 1, self.promised)

    def local(self, name: str, bits: int) -> Value:
        """A name may be used before its line, so it is a copy of whatever that line makes."""
        if name not in self.named:
            self.named[name] = Value("copy", bits)
        return self.named[name]

    def phi(self, label: str, words: Words) -> None:
        name, _, _, kind = words.take(), words.take(), words.take(), words.type()
        self.labelled[label].params.append(param := self.local(name, kind.bits))
        param.op, sources = "parameter", {}
        while words.skip("["):
            value = words.value(kind)
            sources[words.take()] = value
            words.skip("]"), words.skip(",")
        for source, value in sources.items():
            self.inputs.setdefault((source, label), []).append(value)

    def line(self, label: str, line: str) -> None:
        words, self.place = Words(line, self.module, self.local), self.module.place(line)
        op = words.take()
        if op in ("br", "switch", "ret", "unreachable"):
            self.leave(label, op, words)
        elif not words.skip("="):
            self.instruction(op, words)
        else:
            value = self.instruction(words.take(), words)
            if value.op == "trunc" and " nuw " in line:  # as when a bool is loaded
                value.op = "zext"
            if " or disjoint " in line:
                value.name = "disjoint"
            self.local(op, value.bits).args = [value]

    def leave(self, label: str, op: str, words: Words) -> None:
        def edge() -> Block:
            words.skip("label")
            target = words.take()
            words.skip(",")
            jump = Value("jump", 0, list(self.inputs.get((label, target), [])), place=self.place)
            return Block([jump], after=[self.labelled[target]])

        def without_detour(block: Block) -> Block:
            return block if block.values[0].args else block.after[0]

        if op in ("ret", "unreachable"):
            self.make("return", 0, *([] if words.skip("void") else words.listed()))
            return
        if op == "br" and words.left[-1] == "i1":
            self.make("branch", 0, words.typed())
            self.block.after = [without_detour(edge()), without_detour(edge())]
            return
        subject = words.typed() if op == "switch" else None
        otherwise = edge()
        while subject and words.left[-1]:
            self.make("branch", 0, subject, words.typed(), name="eq")
            self.block.after = [without_detour(edge()), rest := Block()]
            self.block = rest
        self.block.values += otherwise.values
        self.block.after = otherwise.after

    def instruction(self, op: str, words: Words) -> Value:
        if op in _BINARY or op in _FLOAT_HELPERS or op in ("icmp", "fcmp"):
            relation = words.take() if op.endswith("cmp") else ""
            a, b = words.value(kind := words.type()), words.value(kind)
            if op in _FLOAT_HELPERS:
                return self.make("helper", 32, a, b, name=_FLOAT_HELPERS[op])
            return self.make(op, 1 if relation else kind.bits, a, b, name=relation)
        match op:
            case "zext" | "sext" | "trunc" | "bitcast" | "ptrtoint" | "inttoptr":
                value, _, kind = words.typed(), words.take(), words.type()
                return self.resize(value, kind.bits, op == "sext")
            case "sitofp" | "uitofp" if (value := words.typed()).bits <= 32:
                helper = "__floatsisf" if op == "sitofp" else "__floatunsisf"
                return self.make("helper", 32, self.resize(value, 32, op == "sitofp"), name=helper)
            case "fptosi" | "fptoui":
                value, _, kind = words.typed(), words.take(), words.type()
                if kind.bits <= 32:
                    return self.resize(self.make("helper", 32, value, name="__fixsfsi"), kind.bits)
            case "fneg":
                return self.binary("xor", words.typed(), SIGN)
            case "freeze":
                return words.typed()
            case "select":
                test, then, otherwise = words.listed()
                return self.make("select", then.bits, test, then, otherwise)
            case "load":
                kind, _ = words.type(), words.take()
                return self.make("load", kind.bits, words.typed())
            case "store":
                value, address = words.listed()
                return self.make("store", 0, address, value)
            case "getelementptr":
                address, scaled, offset = words.element()
                for index, stride in scaled:
                    address = self.make("index", POINTER_BITS, address, self.binary("mul", index, stride))
                return self.binary("add", address, offset)
            case "extractvalue" | "insertvalue":
                args = [words.value(kind := words.type()), *([words.typed()] if op == "insertvalue" else [])]
                member, offset = self.member(kind, words)
                if op == "insertvalue":
                    return self.make("insert", kind.bits, *args, number=offset)
                return self.make("part", member.bits, *args, number=offset)
            case "call":
                return self.call(words)
        raise Unsupported(op)

    def member(self, kind: Type, words: Words) -> tuple[Type, int]:
        total = 0
        while words.left[-1]:
            kind, offset = kind.member(int(words.take()))
            total += offset
            words.skip(",")
        return kind, total

    def call(self, words: Words) -> Value:
        kind, name = words.type(), words.take()
        if name == "asm" and words.take().startswith('"lpm'):  # lk_read_flash, which gives the next address too
            words.take(), words.take(), words.take()
            address = words.typed()
            value = self.make("flash", kind.items[0].bits if kind.items else kind.bits, address)
            if not kind.items:
                return value
            following = self.binary("add", address, value.size)
            return self.make("insert", kind.bits, self.resize(value, kind.bits), following, number=value.size)
        if name.startswith(("@llvm.lifetime", "@llvm.assume", "@llvm.experimental.noalias")):
            return constant(0, 1)
        if not name.startswith("@") or not words.skip("("):
            raise Unsupported(name)
        args = words.listed(")")
        if name.startswith("@llvm."):
            return self.intrinsic(re.sub(r"(\.[ipf]\d+)+$", "", name.removeprefix("@llvm.")), args, kind.bits)
        return self.make("call", kind.bits, *args, name=name[1:])
