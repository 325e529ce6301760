"""Running prose, English or Chinese, as sentences."""

import regex

from sentemb_core.text.lines import split_lines
from sentemb_core.text.tokens import is_blank

_CLOSERS = "\"'”’»」』）)\\]】》"
_END = regex.compile(
    rf"(?:[。！？｡]|(?<=\p{{Han}})[!?]|(?<![.!?…])[.!?…]++(?=[{_CLOSERS}]*+(?:\s|$|\p{{Han}})))[。！？!?…]*[{_CLOSERS}]*"
)
_PAIRS = regex.compile(
    r"“[^“”]{0,300}”|「[^「」]{0,300}」|（[^（）]{0,300}）|《[^《》]{0,300}》|\([^()]{0,300}\)|\"[^\"]{0,300}\""
)
_LIST_MARK = r"(?:[-*•·–]\s|\d{1,3}[.)]\s|\d{1,3}、|[一二三四五六七八九十]+、)"
_BEFORE_A_NAME = regex.compile(
    r"(?:^|[^\w.'’])(?:Mrs?|Ms|Mx|Dr|Prof|Rev|Hon|Sen|Rep|Gov|Gen|Col|Capt|Lt|Sgt|St|Mt|[Ee]\.g|[Ii]\.e|vs?|cf|viz)\.$"
)
_BEFORE_A_NUMBER = regex.compile(
    r"\b(?:nos?|figs?|vols?|pp?|ch|sec|eq|art|ca|approx|al|tel|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.$",
    regex.I,
)
_MAY_END = regex.compile(r"(?:\b\p{Lu}|\b(?:\p{L}{1,2}\.)+\p{L}|\b(?i:etc|inc|ltd|co|corp|jr|sr|al|ave|dept))\.$")
_ITEM_NUMBER = regex.compile(r"^\s*\d{1,3}\.$")
_OPENER = regex.compile(
    r"(?:The|An?|I|It|He|She|We|They|You|This|That|These|Those|There|Then|But|And|So|In|On|At|If|When|What|Why|How|"
    r"However|My|Our|His|Her|Their|Its|No|Yes|Please)\b(?!\.)"
)
_SPEECH_GOES_ON = regex.compile(r"[，、；]|[的地之这那]|\p{Han}{1,6}(?:说|问|喊|叫|答|想|道)[。，]")
_WRAPPED = 30  # a line at least this long may have been broken by the page's edge
_AROUND = 30


def split_prose(text: str) -> list[str]:
    return [sentence for paragraph in _paragraphs(text) for sentence in _sentences(paragraph) if not is_blank(sentence)]


def _paragraphs(text: str) -> list[str]:
    """A line break ends a sentence, unless the line was wrapped in the middle of one."""
    paragraphs: list[list[str]] = []
    last = ""
    for line in map(str.strip, split_lines(text)):
        is_chinese = bool(regex.match(r"[\p{Han}，、]", last[-1:]) and regex.match(r"\p{Han}", line))
        is_open = len(last) >= _WRAPPED and (is_chinese or line[:1].islower() or regex.search(r"[,，]$", last))
        is_open = is_open or (len(last) >= 2 * _WRAPPED and last[-1].isalnum())
        if is_open and line and not regex.match(_LIST_MARK, line):
            paragraphs[-1].append(line if is_chinese else f" {line}")
        else:
            paragraphs.append([line])
        last = line
    return ["".join(lines) for lines in paragraphs]


def _sentences(paragraph: str) -> list[str]:
    """A short quotation or aside stays whole, with the sentence that holds it."""
    inside = {at for pair in _PAIRS.finditer(paragraph) for at in range(pair.start() + 1, pair.end())}
    found, start = [], 0
    for mark in _END.finditer(paragraph):
        end = mark.end()
        before, after = paragraph[max(start, end - _AROUND) : end], paragraph[end : end + _AROUND].lstrip()
        if end not in inside and _ends_here(before, mark[0], after):
            found.append(paragraph[start:end].strip())
            start = end
    return [*found, paragraph[start:].strip()]


def _is_no_full_stop(before: str) -> bool:
    return any(pattern.search(before) for pattern in (_BEFORE_A_NAME, _MAY_END, _ITEM_NUMBER))


def _ends_here(before: str, mark: str, after: str) -> bool:
    if regex.match(r"\p{Han}|[，、；]", after) or mark[0] in "。！？｡":
        is_closed = regex.search(f"[{_CLOSERS}]$", mark)
        if mark[0] == "…" or mark.startswith("..") or (mark == "." and _is_no_full_stop(before)):
            return False
        return not (
            is_closed and (after[:1] in tuple("，、；的") or (mark[0] != "。" and _SPEECH_GOES_ON.match(after)))
        )
    if mark != ".":
        is_plain = mark[0] in "!?" and mark[-1] in "!?"  # people who type no capitals still end their questions
        return is_plain or not after[:1].islower()
    if _BEFORE_A_NAME.search(before) or _ITEM_NUMBER.search(before):
        return False
    if _BEFORE_A_NUMBER.search(before) and regex.match(r"[\d(]", after):
        return False
    if _MAY_END.search(before):
        return bool(_OPENER.match(after.lstrip("\"“'‘(")))
    return True
