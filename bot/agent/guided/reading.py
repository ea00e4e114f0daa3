"""Takes a tool's arguments out of a request, as far as its examples show how."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from bot.agent.guided.phrasing import Phrasing
from bot.agent.guided.times import main_time, new_time, times_in
from bot.agent.guided.words import TAKEN, Word, language_of, without_particle, words_of
from integrations.json_data import Json
from tools import Effect
from tools.examples.finders import LENGTHS
from tools.examples.markup import PEOPLE, TIME, FoundBy, Mark
from tools.examples.sums import possible_sums
from tools.when.mentions import Mention
from tools.when.quoting import unquoted

_MAX_CANDIDATES = 60
_ADDRESS = re.compile(
    r"[@#][^@#<>()\n]{1,60}?(?: <[^<>]+>)? \((?P<id>\w+:#?\w+)\)"
    r"|(?<!\S)#[a-z][\w-]*|[A-Za-z0-9][\w.+'-]*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+",
    re.A,
)
_QUOTED = re.compile(r"[\"“「]([^\"”」]+)[\"”」]|(?<!\w)['‘](.+?)['’](?![a-z])", re.S)
_CLAUSE = re.compile(rf"(?:[^{TAKEN},.;?!\n]|[,.](?=\w))+")
_AND = re.compile(r"\s*(?:,\s*(?:and\b)?|and\b|&|[와과랑])\s*")
_POLITE_END = re.compile(r"(?:[\s,]+(?:please|pls|for me|thanks|ok|okay)\b|[\s,;:])+[.?!]*$", re.I)
_COPIES = re.compile(r"(?:(?<=[.?!])|,|,? and) (?:please )?(?:cc|copy)\b", re.I)
_PRONOUN = re.compile(r"\W*(?:it|that|this|them|)\W*", re.I)
_COPULA = re.compile(r"(?<=\w\w)(?:이야|입니다|이에요|예요|야|이고|로)$")
_HONORIFIC = r" ?(?:(?:팀장|과장|대리|부장|차장|대표|매니저|선생)? ?님|씨)"
_KOREAN_NAME = re.compile(rf"(?<!\w)([가-힣]{{2,4}}?){_HONORIFIC}\w{{0,3}}")


class Reading:
    """One request, read for one tool. Each stretch of it goes to one argument at most."""

    def __init__(self, phrasing: Phrasing, request: str) -> None:
        self._phrasing, self._tool = phrasing, phrasing.tool
        self.request = self._rest = request
        self.arguments: Json = {}
        self.time: list[Mention] = []
        """The time that is the tool's argument."""
        self.other_times: list[Mention] = []
        self.names: dict[str, list[str]] = {}
        """By parameter, the people whose addresses have to be looked up."""
        self._about_item = ""
        self._take_time()
        self._take_labelled(sentences=True)
        self._take_addresses()
        self._take_recognised()
        self._take_cues()
        self._take_labelled(sentences=False)
        self._take_bare_names()
        if phrasing.item:
            self.other_times = times_in(self._rest.replace(TAKEN, " "))
            for each in self.other_times:
                self._take(each.start, each.end)

    @property
    def item_words(self) -> list[Word]:
        """The words that may say which item is meant."""
        words = words_of(f"{self._about_item} {self._rest}")
        return [word for word in words if not self._is_frame(word)]

    @property
    def is_complete(self) -> bool:
        """Whether it holds something for each argument that the tool needs."""
        phrasing, given = self._phrasing, {*self.arguments, *self.names}
        given |= set(phrasing.marked(TIME)) if self.time else set()
        if phrasing.main_text and (
            phrasing.main_text in given or self.candidates(phrasing.main_text)
        ):
            given |= set(phrasing.texts)
        if phrasing.tool.effect is Effect.READ:
            given |= set(phrasing.marked(TIME))
        if phrasing.sum_parameter and possible_sums(self.request):
            given.add(phrasing.sum_parameter)
        if phrasing.item:
            if phrasing.marked(TIME) and not (given or LENGTHS.find(self.request)):
                return False  # nothing would change
            given.add(phrasing.item[0])
        return given >= set(phrasing.required)

    def candidates(self, name: str) -> list[str]:
        """What is left of the request that could be this text."""
        if quoted := _QUOTED.search(self._rest):
            return [quoted[1] or quoted[2]]
        short = self._phrasing.is_name(name)
        rest = self._rest
        for each in times_in(rest.replace(TAKEN, " ")) if short else ():
            rest = rest[: each.start].ljust(each.end, TAKEN) + rest[each.end :]
        rest = re.sub(f"(?<={TAKEN})['’]s", TAKEN * 2, rest)
        spans = []
        for clause in _CLAUSE.finditer(rest):
            words = list(words_of(rest, *clause.span()))
            runs = [list(run) for frame, run in groupby(words, self._is_frame) if not frame]
            if short:
                spans += [(a, b) for run in runs for n, a in enumerate(run) for b in run[n : n + 3]]
            else:
                spans += [(a[0], b[-1]) for n, a in enumerate(runs) for b in runs[n:][::-1]]
        if short:  # what is written as a name is likelier to be one
            spans = [(a, b) for a, b in spans if not a.text[0].isdigit()]
            named = [
                (a, b) for a, b in spans if a.start and a.text[0].isupper() and b.text[0].isupper()
            ]
            spans = named if named and name in self._phrasing.required else spans
        ending = "['’]s$" if short else r"['’]s$|(?<=\w\w)로$"  # a city may end in 로
        texts = (re.sub(ending, "", without_particle(rest[a.start : b.end])) for a, b in spans)
        return list(dict.fromkeys(texts))[:_MAX_CANDIDATES]

    def listed_with(self, value: str) -> list[str]:
        """The names listed with this one: "Oslo, Rome and Bern" has three, "Oslo, Norway" one."""
        name = r"[A-Z]\w+(?: [A-Z]\w+)?|[가-힣]{2,}?(?=이?랑 |[와과,] |하고 | |$)"
        for listed in re.finditer(
            rf"(?:(?:{name}), )*(?:{name})(?:,? and|이?랑|[와과]|하고) (?:{name})", self._rest
        ):
            names = re.split(r",? and |, |(?:이?랑|[와과]|하고) ", listed[0])
            if value in (*names, listed[0]) and not any(
                map(self._is_frame, words_of(" ".join(names)))
            ):
                return names
        return [value]

    def _is_frame(self, word: Word) -> bool:
        return word.is_filler or word.stem in self._phrasing.frame

    def _take(self, start: int, end: int) -> None:
        self._rest = self._rest[:start].ljust(end, TAKEN) + self._rest[end:]

    def _take_time(self) -> None:
        if self._phrasing.marked(TIME):
            found = times_in(self._rest) or times_in(
                self._rest, loose=self._tool.effect is Effect.READ
            )
            if any(self._tool.annotation_on(name, FoundBy) for name in self._phrasing.parameters):
                found = [each for each in found if each.parts.filled() != {"lasting"}]
            self.time = new_time(self._rest, found) if self._phrasing.item else main_time(found)
            for each in self.time:
                self._take(each.start, each.end)

    def _take_addresses(self) -> None:
        """Give each address to the parameter whose label precedes it, or else to the first."""
        people = self._phrasing.marked(PEOPLE)
        lists = [name for name in people if self._tool.parameters[name].get("type") == "array"]
        labels = [(found, m.name) for m, found in self._labels() if m.name in people and m.before]
        for address in list(_ADDRESS.finditer(self._rest)):
            near = [
                (label, name)
                for label, name in labels
                if label.end() <= address.start()
                and all(w.is_filler for w in words_of(self._rest, label.end(), address.start()))
            ]
            value = address["id"] or address[0]
            if not near and not lists and people and people[:1] == self._phrasing.required[:1]:
                near = [(address, people[0])]
            if name := (near[-1][1] if near else next(iter(lists), None)):
                listed = [*self.arguments.get(name, ()), value]
                self.arguments[name] = listed if name in lists else value
                self._take(near[-1][0].start() if near else address.start(), address.end())

    def _take_recognised(self) -> None:
        """Parameters that share a finder take its values in order."""
        for name in self._phrasing.parameters:
            finder = self._tool.annotation_on(name, FoundBy)
            for found in finder.find(self._rest)[:1] if finder else ():
                self.arguments[name] = found.value
                self._take(found.start, found.end)

    def _take_cues(self) -> None:
        """Take the words that stand for a value, such as "decline", the longest first."""
        cues = [mark for mark in self._phrasing.marks if mark.value is not None and mark.words]
        for mark in sorted(cues, key=lambda each: -len(each.words)):
            found = re.search(_as_pattern(mark.words), self._rest, re.I)
            if found and mark.name not in self.arguments:
                self.arguments[mark.name] = mark.value
                with suppress(ValueError):
                    self.arguments[mark.name] = json.loads(str(mark.value))
                self._take(*found.span())

    def _labels(self) -> list[tuple[Mark, re.Match[str]]]:
        """Where each label stands, in order, and the longer of two at one place first."""
        found = [
            (mark, label)
            for mark in self._phrasing.marks
            if mark.before or mark.after
            for label in re.finditer(_label_pattern(mark), self._rest, re.I)
        ]
        return sorted(found, key=lambda each: (each[1].start(), -each[1].end()))

    def _take_labelled(self, *, sentences: bool) -> None:
        """Take the values that have a label. Sentences go first, as they may hold anything."""
        phrasing, labels = self._phrasing, self._labels()
        for number, (mark, label) in enumerate(labels):
            name, later = mark.name, labels[number + 1 :]
            sentence = bool(mark.before) and name in phrasing.texts and phrasing.is_sentence(name)
            if (
                sentence != sentences
                or name in self.arguments
                or TAKEN in self._rest[slice(*label.span())]
            ):
                continue
            if sentence:
                again = [
                    each for m, each in later if m.name == name and each.start() >= label.end()
                ]
                self._take_sentence(name, label, again)
            elif name in phrasing.marked(PEOPLE):
                self._take_names(name, label, before=bool(mark.before))
            elif mark.before:
                ends = [each.start() for m, each in later if m.name != name and m.before]
                self._take_after(
                    name, label, min((n for n in ends if n > label.end()), default=None)
                )
            else:
                self._take_before(name, label)

    def _take_sentence(
        self, name: str, label: re.Match[str], again: Sequence[re.Match[str]]
    ) -> None:
        words = list(words_of(self._rest, label.end()))
        if not words:
            return
        first = words[0]
        # In "reply to that email and say…", the first label is none.
        asks = not first.is_filler and first.stem in self._phrasing.frame
        if again and (asks or again[0].start() <= first.start):
            return
        start, end = label.end(), len(self._rest)
        quoted = _QUOTED.search(self._rest, start)
        if quoted and quoted.start() <= first.start:
            text, end = quoted[1] or quoted[2], quoted.end()
        else:
            end = copies.start() if (copies := _COPIES.search(self._rest, start)) else end
            head, *tails = re.split(f"{TAKEN}+", self._rest[start:end])
            kept = (each for each in tails if not all(map(self._is_frame, words_of(each))))
            text = _POLITE_END.sub("", " ".join(each.strip() for each in (head, *kept)))
        if not _PRONOUN.fullmatch(text):
            self.arguments[name] = _plain(text.lstrip(" :,"))
            self._take(label.start(), end)

    def _take_after(self, name: str, label: re.Match[str], end: int | None) -> None:
        quoted = _QUOTED.search(self._rest, label.end())
        if quoted and not any(words_of(self._rest, label.end(), quoted.start())):
            self.arguments[name] = quoted[1] or quoted[2]
            self._take(label.start(), quoted.end())
        elif clause := _CLAUSE.match(self._rest, label.end(), end or len(self._rest)):
            words = list(words_of(self._rest, *clause.span()))
            while words and words[0].text.lower() in ("the", "a", "an"):
                words.pop(0)
            # It ends where the request's own words go on, as in "in Room 4 on my calendar".
            own = next((n for n, w in enumerate(words) if self._is_frame(w)), len(words))
            if kept := words[:own]:
                text = self._rest[kept[0].start : kept[-1].end]
                self.arguments[name] = _COPULA.sub("", without_particle(text))
                self._take(label.start(), kept[-1].end)

    def _take_before(self, name: str, label: re.Match[str]) -> None:
        """Take a value that precedes its label, as in Korean, back to what is taken already."""
        phrasing, shape = self._phrasing, self._tool.parameters[name]
        start = max(self._rest.rfind(each, 0, label.start()) for each in (TAKEN, ". ", ", ")) + 1
        words = list(words_of(self._rest, start, label.start()))
        is_item = bool(phrasing.item and phrasing.item[0] == name)
        whole = is_item or phrasing.is_sentence(name) or label[0].endswith("고")
        while words and (words[0].start == start > 0 or (words[0].is_filler and len(words) > 1)):
            words.pop(0)
        if not whole:
            words = words[-2:] if words[-2:-1] and words[-2].text[0].isdigit() else words[-1:]
            words = words[-1:] if shape.get("type") != "string" else words
        if not words or (not whole and self._is_frame(words[-1])):
            return
        text = self._rest[words[0].start : label.start()].strip("'\"“”‘’ ")
        if shape.get("type") in ("integer", "number") and not (is_item or text.isdigit()):
            return
        if is_item:
            self._about_item += f" {text}"
        elif self._rest[label.start() - 1] in "'\"”’":
            self.arguments[name] = text
        else:
            self.arguments[name] = _plain(text + label[0]) if label[0].endswith("고") else text
        self._take(words[0].start, label.end())

    def _take_names(self, name: str, label: re.Match[str], *, before: bool) -> None:
        if before:
            names, span = list(self._names_from(label.end())), None
        else:
            last = re.search(
                rf"([가-힣A-Za-z]{{2,}}?)(?:{_HONORIFIC})? ?$", self._rest[: label.start()]
            )
            word = last and Word(*last.span(1), last[1])
            names = [word] if word and not self._is_frame(word) else []
            span = word and (word.start, label.end())
        if not names:
            return
        if self._tool.parameters[name].get("type") == "array":
            self.names[name] = [*self.names.get(name, ()), *(each.text for each in names)]
        else:
            self.arguments[name] = names[0].text
        # "Lunch with Ana" is a better title than "Lunch".
        if span or name in self._phrasing.required or name in self.arguments or "cc" in name:
            self._take(*(span or (label.start(), names[-1].end)))

    def _names_from(self, at: int) -> Iterator[Word]:
        """Names joined by "and". Only capitals tell a second name from the next word."""
        words = list(words_of(self._rest, at))
        while (
            words and not self._rest[at : words[0].start].strip() and not self._is_frame(words[0])
        ):
            first = last = words.pop(0)
            if words and words[0].start == first.end + 1 and words[0].text.istitle():
                last = first if self._is_frame(words[0]) else words.pop(0)
            yield Word(first.start, last.end, self._rest[first.start : last.end])
            if not (joined := _AND.match(self._rest, last.end)):
                return
            at = joined.end()
            words = [word for word in words if word.start >= at]
            words = words if words and words[0].text.istitle() else []

    def _take_bare_names(self) -> None:
        """Where people are needed and none was introduced, what is written as a name will do."""
        phrasing, people = self._phrasing, self._phrasing.marked(PEOPLE)
        if not people or self._tool.parameters[name := people[0]].get("type") != "array":
            return
        given = name in self.names or name in self.arguments
        korean = list(_KOREAN_NAME.finditer(self._rest))
        # Where a mail is meant too, another name may be its sender's.
        last = [] if given else korean[-1:]
        for found in last if phrasing.item else korean:
            self.names.setdefault(name, []).append(found[1])
            self._take(*found.span())
        if not (given or korean) and name in phrasing.required:
            for word in words_of(self._rest):
                if (
                    word.text.istitle()
                    and word.text.isalpha()
                    and (names := list(self._names_from(word.start)))
                ):
                    self.names[name] = [each.text for each in names]
                    self._take(word.start, names[-1].end)
                    return


def _as_pattern(words: str) -> str:
    """A pattern for these words. Korean ones may have an ending, and any spacing."""
    pattern = re.escape(words).replace("'", "['’]?")
    if language_of(words) == "ko":
        return r"(?<!\w)" + pattern.replace(r"\ ", " ?") + (r"(?!\w)" if len(words) < 2 else "")
    return rf"(?<!\w){pattern}(?!\w)"


def _label_pattern(mark: Mark) -> str:
    if (mark.before or mark.after) == ":":
        return r"(?<!\d):(?=\s)"
    if mark.before:
        return _as_pattern(mark.before) + r"(?:(?<=\W)|(?!\w)):?"
    return re.escape(mark.after).replace(r"\ ", " ?") + r"요?(?!\w)"


def _plain(text: str) -> str:
    return unquoted(re.sub(r"(?<=[다라자]고)요?\W*$", "", text.strip()))
