"""Shows that ten times the reply takes about ten times as long to read, up to 2 MB."""

from time import process_time

from dyck_inspect import read_closers, read_position

SIZES = (200_000, 2_000_000)
UNITS = [
    *("ANSWER: ", "ANSWER: 3\n", "答案：", "answer is x ", "<answer>", "</answer>", "\\boxed{", "<think>", "</think>"),
    *("(", ") ", ")\n", "( [ ] ", "] and ", "\\(", "\\text{)", '{"a":', "```py\n", "&gt;", '"', " ", "\n"),
    *("1", "1 ", "1\n", "position 3 or ", "the first error is at position 3 ", "第一个错误", "valid ", "wait, "),
    *("Input: ( [\n", "q: ", "3 (0-based "),
]


def seconds(read, unit, size):
    reply = unit * (size // len(unit.encode()))
    start = process_time()
    read(reply)
    return process_time() - start


def main():
    readers = {"position": read_position, "closers": lambda reply: read_closers("( [", reply)}
    for name, read in readers.items():
        for unit in UNITS:
            small = min(seconds(read, unit, SIZES[0]) for _ in range(2))
            large = seconds(read, unit, SIZES[1])
            print(f"{name:9}{unit!r:38}{small:7.3f} s {large:7.2f} s {large / small:5.1f} times", flush=True)


if __name__ == "__main__":
    main()
