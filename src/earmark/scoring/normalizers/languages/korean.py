"""Korean digits as they are read aloud: with native or Sino-Korean numerals, by the word that follows."""

import re

from earmark.scoring.normalizers.languages.in_words import InWords

_NATIVE_COUNTER = "명|마리|살|시(?!즌)|개(?![월국년])|가지|번째|사람|군데|곳|배|잔|켤레|달(?!러)"
_TELEPHONE = re.compile(r"0(?<![\d.]0)\d{1,2} \d{3,4} \d{4}(?!\d)")
_IRREGULAR = {"6월": "유", "10월": "시", "1번째": "첫", "1백": "", "1천": "", "1만": ""}
# "One" is left unsaid before 만, though CLDR has it in a larger number.
_ONE_MYRIAD = re.compile("^일(?=만)")


class KoreanInWords(InWords):
    """Korean's rules."""

    cardinals = "spellout-cardinal-sinokorean"
    spaces_words = True
    settling_words = f"{_NATIVE_COUNTER}|[월백천만]"

    def _prepared(self, line: str) -> str:
        return _TELEPHONE.sub(self._telephone, super()._prepared(line))

    def _telephone(self, match: re.Match[str]) -> str:
        return " ".join(map(self._one_by_one, match[0].split())).replace("영", "공")

    def _integers(self, digits: str, following: str) -> list[str]:
        if digits + following in _IRREGULAR:
            return [_IRREGULAR[digits + following], digits]
        if len(digits) > 1 and digits.startswith("0"):
            return [self._one_by_one(digits).replace("영", "공"), *super()._integers(digits, "")]
        if len(digits) > 2 or digits == "0":
            return super()._integers(digits, "")
        native = [
            self._by_ruleset(int(digits), f"spellout-cardinal-native{kind}") for kind in ("-attributive", "")
        ]
        return [*native, digits] if re.fullmatch(_NATIVE_COUNTER, following) else [digits, *native]

    def _number(self, match: re.Match[str]) -> str:
        is_hour = match.string.startswith("시", match.end()) and match[0].isdigit() and len(match[0]) < 3
        hour = self._integers(match[0], "시")[0] if is_hour else ""
        return hour if hour.replace(" ", "").isalpha() else super()._number(match)

    def _cardinal(self, number: int) -> str:
        return _ONE_MYRIAD.sub("", super()._cardinal(number))
