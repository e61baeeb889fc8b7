"""What the words of a level or of a column's name say. They are hints: a word that is not known says nothing."""

import re
import unicodedata

_NEGATION = r"no|non|not|never|without|absence|freedom|lack|loss|sin|sans|senza|sem|kein|keine|ohne"
_DEAD = r"dead|death|deaths|died|deceased|expired|fatal|mortality|dod"
_ALIVE = r"alive|live|lives|living|lived|surviv(?:e|es|ed|ing|ors?)"
_UNFOLLOWED = r"censor(?:ed)?|lost|ltfu"
_CONTROL = r"controls?|ctrls?|ctls?|ctr|cntl|cntrl|normal|healthy|unaffected|vehicle|placebo|sham|mock|untreated"
_SHORT_CONTROL = r"n|con|cont|cn|nc|nl|nt|hcs?|hv|hs|hd|nd|ndc|td"
_SETBACK = r"relapsed?|recurrence|recurrent|recurred|progress(?:ion|ed|or|ive)|metasta\w+|event|failed|failure"
_ILLNESS = r"cases?|patients?|tumou?r|cancer|carcinoma|malignant|diseased?|affected|infected|abnormal|mutant|mutated"
_RECOVERY = r"(?:respon|recover|discharg)\w+|remission|cured?|healed|success|benefit|regression|improved|p?cr|ccr"
_BAD, _GOOD = r"poor|bad|unfavou?rable", r"good|favou?rable"
_ENDPOINT = r"os|dss|pfs|pfi|rfs|dfs|dfi|efs|dmfs|mfs|bcr"
_FILLER = (
    r"\d+|status|state|flag|binary|bin|ind|indicator|code|label|ch|is|has|had|in|at|by|of|y|yrs?|years?|mo?|months?"
)

_QUALIFIER = (
    r"distant|local|loco\w*|regional|bone|brain|lung|liver|breast|biochemical|psa|clinical|patholog\w+|complete|partial|"
    r"objective|best|overall|specific|related|any|all|cause|early|late|first|primary|treatment|therapy|drug|chemo\w*|"
    r"survival|group|class|outcome|prognosis|tissue|meta|within|after|from|due|to|evidence|observed|occurred|days?"
)
_OTHER_SETBACK = r"resist\w+|refractory|dm|pd|rd|mets?"
_OTHER_WELL = r"sensitive|benign|ned|wild|wildtype|wt|uninfected"
_PROPENSITY = r"risk|grade|mutation"

_YES = r"1|y|yes|t|true|\+|pos|positi\w+|presen\w+|with|high|long"
_NO = rf"0|n|f|false|-|neg|negati\w+|a[bsu]sen\w+|none|free|low|short|{_NEGATION}"

# The weights add up, so that a control lies below a low grade, and alive with disease below dead.
_LEANINGS = [
    (-4, rf"\b(?:{_CONTROL})\b"),
    (-3, rf"\b(?:{_ALIVE}|{_UNFOLLOWED}|survival|ned)\b"),
    (-2, r"\b(?:benign|wild ?type|wild|wt|uninfected|dmso|baseline|neg|negative|absent|false)\b|-$"),
    (-1, rf"\b(?:{_GOOD}|low|long)\b|^(?:{_SHORT_CONTROL})$"),
    (1, rf"\b(?:{_SETBACK}|{_ILLNESS}|{_BAD}|active|treated|high|short|yes|true|pos|positive|present)\b|\+$|^y$"),
    (4, rf"\b(?:{_DEAD})\b"),
]
_DENIED = re.compile(rf"\b(?:{_NEGATION})\b.*|(?:\w+ ?)?free\b(?: of .*)?|^none$")
_WORDS = re.compile(r"[A-Z]{2,}(?=[a-z]{3})|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[+-]$|[^\W\d_a-zA-Z]+")


def words(text: str) -> str:
    """Lower-case words from `EVENTdeath`, `0:DiseaseFree` or `Non-survivor`."""
    text = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    text = re.sub(r"^\d+ ?[:=]", "", text)
    text = re.sub(r"([A-Z])([A-Z](?:ree|vent|tatus|ensor))", r"\1 \2", text)
    found = " ".join(_WORDS.findall(text)).lower()
    found = re.sub(r"\buncensored\b", "not censored", re.sub(r"\bnon(?=[a-z]{3})", "non ", found))
    return re.sub(r"(?<=[a-z]{3})free\b", " free", found)


def _has(pattern: str, phrase: str) -> bool:
    return re.search(rf"\b(?:{pattern})\b", phrase) is not None


def topic(phrase: str) -> frozenset[str]:
    """What `ER`, `er_status` and `ER status:ch1` have in common. A name of filler words alone is its own topic."""
    return frozenset(word for word in phrase.split() if not re.fullmatch(_FILLER, word)) or frozenset([phrase])


def answer(phrase: str) -> int:
    """1 for a yes, -1 for a no and 0 for anything else. High and long count as yes."""
    if re.fullmatch(_YES, phrase):
        return 1
    return -1 if re.fullmatch(_NO, phrase) else 0


def leaning(level: str) -> int:
    """Above 0 if a level is by custom the positive one (`yes`, `tumour`, `dead`), and below 0 if the negative one."""
    if level in ("0", "1"):
        return answer(level)
    phrase = words(level)
    if re.search(rf"\b(?:{_NEGATION}) (?:a )?(?:{_ALIVE}|{_UNFOLLOWED}|survival|{_CONTROL})\b", phrase):
        return 3
    # What is denied does not count: "no relapse", "tumour free".
    affirmed, n_denials = _DENIED.subn("", phrase)
    total = sum(weight for weight, pattern in _LEANINGS if re.search(pattern, affirmed))
    return total - 2 if n_denials else total


def is_recovery(phrase: str) -> bool:
    """Whether it names a turn for the better, to which a time may run as well as to a death."""
    return _has(_RECOVERY, phrase)


def is_alive(phrase: str) -> bool:
    return _has(_ALIVE, phrase) and harm(phrase) < 0 and not is_recovery(phrase)


def may_be_well(phrase: str) -> bool:
    """Whether a 1 under this name may mean that the patient did well, against the custom that 1 is the event."""
    if re.search(rf"\b(?:event|{_DEAD})$", phrase) and not _has(f"{_NEGATION}|{_ALIVE}", phrase):
        return False  # relapse_free_survival_event
    bare_survival = _has("surv|survival", phrase) and not _has("status|event|indicator", phrase)
    marks_censoring = re.search(r"cens(?!us)|cnsr", phrase) is not None
    return bare_survival or marks_censoring or _has(f"{_NEGATION}|free|{_RECOVERY}", phrase) or harm(phrase) < 0


def is_endpoint(phrase: str) -> bool:
    """Whether it is `OS`, `PFS` or `survival status`, whose 1 is the event by custom but whose yes could be either."""
    return _has(f"{_ENDPOINT}|survival|vital", phrase) and not may_be_well(phrase)


def harm(phrase: str) -> int:
    """1 for a harm (`relapse`, `no response`), -1 for doing well (`remission`, `event free`), and otherwise 0."""
    if re.search(rf"\b(?:event|{_DEAD})$", phrase) and _has("survival", phrase):
        return 1  # relapse_free_survival_event
    if _has("free", phrase) and _has("status|survival", phrase):
        return 0  # a 1 in "disease-free status" is the relapse to some
    if _has(_DEAD, phrase) and _has(_ALIVE, phrase):
        return 0
    if _has(_DEAD, phrase) and not re.search(rf"\b(?:{_NEGATION})\b.*\b(?:{_DEAD})\b|\b(?:{_DEAD}) free\b", phrase):
        return 1  # "dead, tumour free"
    if re.match(rf"(?:{_ALIVE})\b", phrase):
        return -1  # "alive without disease"
    denied = _has(f"{_NEGATION}|free|frei|libre|absent|neg|negative|prevent\\w+|avoid\\w+", phrase)
    return -_affirmed_harm(phrase) if denied else _affirmed_harm(phrase)


def _affirmed_harm(phrase: str) -> int:
    if _has(_BAD, phrase):
        return 1
    if _has(_GOOD, phrase):
        return -1
    setback = _has(f"{_DEAD}|{_SETBACK}|{_OTHER_SETBACK}", phrase)
    well = _has(f"{_ALIVE}|{_RECOVERY}|{_CONTROL}|{_OTHER_WELL}", phrase)
    if setback != well:
        return 1 if setback else -1
    # Beside a word that is not known, an illness says nothing: "tumour shrinkage".
    known = f"{_ILLNESS}|{_PROPENSITY}|tissue|free|{_NEGATION}|{_FILLER}"
    only_illness = all(re.fullmatch(known, word) for word in phrase.split())
    return 1 if only_illness and _has(f"{_ILLNESS}|{_PROPENSITY}", phrase) else 0


def harm_of_name(phrase: str) -> int:
    """`harm` for a column's name, every word of which must be known: any other could reverse it."""
    harms = (_DEAD, _SETBACK, _OTHER_SETBACK, _ILLNESS, _PROPENSITY, _BAD, _ENDPOINT)
    others = (_ALIVE, _RECOVERY, _CONTROL, _OTHER_WELL, _GOOD, _NEGATION, "free|p", _QUALIFIER, _FILLER)
    known = "|".join([*harms, *others])
    return harm(phrase) if all(re.fullmatch(known, word) for word in phrase.split()) else 0


def is_unfollowed(phrase: str) -> bool:
    return _has(_UNFOLLOWED, phrase) and not _has(_NEGATION, phrase)


def is_control(phrase: str) -> bool:
    return re.fullmatch(_SHORT_CONTROL, phrase) is not None
