import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from earmark.scoring.normalizers import digit_strings, get_normalizer
from earmark.scoring.scorer import Scorer

SAME = """
code 0202 | code oh two oh two | code zero two zero two
room 012 | room oh one two
0800 123 456 | oh eight hundred one two three four five six
+44 20 7946 0123 | plus four four two oh seven nine four six oh one two three
+44 20 7946 0123 | +44-20-7946-0123 | +442079460123
+1 (415) 555-0134 | plus one four one five five five five oh one three four
020 7946 0123 | oh two oh seven nine four six oh one two three
between 10% and 20% | between ten and twenty percent | between 10 and 20 per cent
between $5 and $10 | between five and ten dollars
example.com/help/ | example dot com slash help
https://example.org/a | https colon slash slash example dot org slash a
and/or | and slash or
120/80 | a hundred and twenty over eighty
80/20 | eighty twenty
HM Treasury | hm treasury | H.M. Treasury | HM TREASURY
hm, yes | HM YES | Hmm. Yes | yes
a 35mm lens | a 35 mm lens | a thirty-five millimetre lens
it’s late | it's late | It is late. | ‘It’s late’
archaeology class | archeology class
the colour of the neighbour's centre | the color of the neighbor's center
café | cafe
21 | twenty one | twenty-one
105 | one hundred and five | a hundred five | one oh five
1,500 | 1500 | fifteen hundred | one thousand five hundred | a thousand five hundred
1,234,567 | 1234567 | one million two hundred thirty four thousand five hundred and sixty seven
1,00,000 | 100 000 | 100,000 | a hundred thousand
2.5 million | 2,500,000 | two point five million | two and a half million
half a million | a half million | 500,000
1-800-555-0199 | one eight hundred five five five oh one nine nine
5km/h | five kilometers per hour
100 kWh | a hundred kilowatt hours
<5% | less than five percent
2,000 million | two thousand million | 2 billion | 2bn
between 100 and 200 | between one hundred and two hundred
5 million and 6 million | five million and six million
$5 million, 20% | five million dollars twenty percent
5 million, 20% | five million twenty percent
3.14 | three point one four | three point fourteen
0.5 | .5 | point five | zero point five | oh point five | nought point five
1,234.5 | one thousand two hundred thirty four point five
-5 | −5 | minus five | negative five | (-5)
21st | twenty first | Twenty-first
the 100th time | the hundredth time | the one hundredth time
101st | one hundred and first
1984 | nineteen eighty four | nineteen eighty-four
1905 | nineteen oh five | nineteen hundred and five
1920 | nineteen twenty
2005 | two thousand and five | two thousand five | twenty oh five
2021 | twenty twenty one | two thousand twenty-one
the 2020 first quarter | the twenty twenty first quarter
the 1990s | the 1990's | the nineteen nineties
the '80s | the 80s | the eighties
the 1800s | the eighteen hundreds
the 2000s | the two thousands
50% | 50 % | fifty percent | fifty per cent
6.40% | 6.4% | six point four percent
5-10% | 5–10% | 5% to 10% | five to ten percent | 5%-10%
1914-1918 | nineteen fourteen to nineteen eighteen
500-1000 | five hundred to a thousand
50-50 | 50/50 | fifty fifty
24/7 | twenty four seven
$5 | $5.00 | five dollars | 5 dollars | 5 USD | $5 dollars
$1 | one dollar | a dollar
a $5 bill | a five dollar bill
$1.50 | one dollar and fifty cents | a dollar fifty | one dollar fifty cents
$20.05 | twenty dollars and five cents
$0.5 | $.50 | fifty cents
$0.75 | 75 cents | 75¢ | seventy five cents
£3.20 | three pounds twenty | three pounds and twenty pence
50p | £0.50 | fifty pence
€2.5 million | €2.5m | two point five million euros | 2.5 million €
$5k | $5,000 | five thousand dollars
$5-10 | $5-$10 | $5 to $10 | five to ten dollars
-$5 | minus five dollars
5 km | 5km | five kilometres | five kilometers
60 mph | sixty miles per hour
100 km/h | a hundred kilometres per hour
20°C | 20 °C | 20℃ | twenty degrees Celsius
a 30-second clip | a thirty second clip
a 5-year-old | a five year old
1/2 | ½ | one half | a half
3/4 | ¾ | three quarters | three fourths
2/3 | two thirds
1/3 of it | a third of it | one third of it
1/4 of it | a quarter of it | one quarter of it | one fourth of it
1 1/2 | 1½ | one and a half | 1.5
2 3/4 | two and three quarters
3:30 | three thirty
3:05 pm | three oh five p.m. | 3.05 P.M. | 3:05PM
3:00 | three o'clock | 3 o’clock | three o clock
7 a.m. | 7:00 AM | seven a m | 7am | seven o'clock a.m. | 7.00 am
March 5, 2020 | March 5th 2020 | March the fifth twenty twenty | 2020-03-05 | March 05, 2020
5 March | 5th March | the fifth of March | the 5th of March
12/25/2020 | Dec. 25, 2020 | December twenty fifth twenty twenty
May 15, 2020 | may fifteen twenty twenty
Jan. 3 | January third
555-1212 | 5551212 | five five five one two one two | triple five one two one two
(415) 555-0123 | 415-555-0123 | 415 555 0123 | four one five five five five oh one two three
007 | double oh seven | zero zero seven
Q3 | q three
COVID-19 | covid nineteen | Covid19
#1 | number one | No. 1
No. I will not | no i won't
version 1.2.3 | version one point two point three
5'10" | five ten
the U.S.'s | the US's
1st of Jan | 1 January
12:00 noon | twelve noon
phase III | phase 3 | phase three
R&D | R & D | r and d
www.example.com | www dot example dot com
don't | do not | DON’T
can't | cannot | can not
won't | will not
it 's Lena 's | it's Lena's
the letter 's' | the letter s
I'm sure they're right | I am sure they are right
shouldn't've | should not have
it's been fun | it has been fun | it's, uh, been fun
he's taken the bus | he has taken the bus
it's called a lens | it is called a lens
he'd go | he would go
she'd never seen it | she had never seen it
you'd need it | you would need it
let's go | let us go
gonna | going to
OK | okay | O.K.
Mr. and Mrs. Lee | mister and missus lee
Dr. Lee | doctor lee | dr lee
St. John | saint john | ST JOHN
on Main St. | on main street
Elm Dr. is closed | elm drive is closed
Gen. Lee | general lee
U.S.A. | USA
a Ph.D. | a PhD
um, well, uh, yes | well yes
uh-huh | uh huh
mm-hmm | mm hmm | mhm
[Music] hello <unk> there (laughs) | hello there | ♪ hello there ♪ | hello [door slams] there *sighs*
it (the blue one) broke | it the blue one broke
take {two pills daily | take two pills daily
well—maybe | well--maybe | well... maybe | well…maybe
at five | at 5:00 | at five o'clock
at 5:00, 30 people came | at five o'clock thirty people came
9:30-10:30 | 9:30–10:30 | nine thirty to ten thirty
9am-5pm | 9 a.m.-5 p.m. | 9:00am-5:00pm | nine a m to five p m
9-5pm | 9-5:00 pm | nine to five pm
from 9-5 | from nine to five
250-1250 people | two hundred fifty to twelve hundred fifty people
5 µg | 5μg | 5 mcg | five micrograms
$5/month | $5/mo | five dollars per month
$5 million/year | five million dollars per year
5 mg/kg/day | 5 mg per kg per day | five milligrams per kilogram per day
5 mmol/L | 5 mmol per liter
5 mg/L | 5 mg per L
10 m/s | 10m/s | ten metres per second
and/or day/night | and or day night
0.5% | half a percent | half a per cent
Wall St. analysts | Wall Street analysts | WALL ST ANALYSTS
5th St. bridge | fifth street bridge
Pine St. today | pine street today
I saw the Dr. and left | i saw the doctor and left
What'd you say | what did you say
why'd the dog leave | why did the dog leave
how'd you like to go | how would you like to go
where'd you been | where had you been
what'd happen | what would happen
who'd you call | who would you call
she's come home | she has come home
she'd come | she would come
it's taken years | it has taken years
it's taken | it is taken
everyone's here | everyone is here
nobody's been | nobody has been
everything's fine | everything is fine
John'd go | John would go
John'd been there | John had been there
they link'd arms | they linked arms
monetise incentivised tokenisation | monetize incentivized tokenization
decarbonisation anonymised optimiser's | decarbonization anonymized optimizer's
oedema ischaemic hypoglycaemia haematoma apnoea | edema ischemic hypoglycemia hematoma apnea
Apr. 5 | April fifth | APR 5
15 Apr | the fifteenth of April
5 mW | 5mW | five milliwatts
5 Mb/s | 5 Mbps | five megabits per second
"""

DIFFERENT = """
100/60 | 160 | 100/50
5 mW | 5 MW | 5 Mb | 5 MB | 5 mM | 5 mm
HM Treasury | Treasury
we left the ERM. | we left the
a Markov model (HMM) | a Markov model
they slash prices | they prices
oh two | 02 | two
oh, two hundred dollars | 0200 dollars
plus 20 7 | plus two zero seven
a 35mm lens | a 35 lens | a 35 cm lens | a 35 m lens
oh no | zero no | no
oh oh oh oh oh | zero zero zero zero zero
Lena's bike broke | Lena is bike broke | Lena bike broke | Lenas bike broke
its | it's
were | we're
well | we'll
shed | she'd
can | can't
he's gone home | he was gone home | he'd gone home
15 | 50 | 1.5 | 1 5 | 1,5 5 | 1/5 | -15 | 15% | $15 | €15 | £15 | 15th | 15 cents | 0.15 | 150 | 1-5
twenty one | two one | twenty first | 20 1
one two | twelve
1,000 | 1.000 | 1 | 10000
3.10 | 3.1 | 3:10 | 310
10² | 102
$1.05 | $1.50 | $15 | $150
5 million | 5 billion | 5 | 5 m | million
one million | million | millions
7 am | 7 pm | 7 | 8 o'clock | 7:30
March 5 | March 6 | May 5 | March 15
3/5/2020 | March 5 2020 | 3 May 2020
the 1990s | the 1990 | the 1980s
one second | one two | 12
I won | I one
to | two | too
for | four
one dollar | one euro | one
dollar | dollars
mm | millimeters |
uh-huh | uh-uh | huh |
the ER | the
the cause | the because
next gen | next general
a sales rep | a sales representative
philtre | filter
tranquilly | tranquility
he left (for good) | he left
she said (music is life) | she said
if x < 5 and y > 3 | if x 3
the point is | the is
plus five | five | minus five
C++ | C
<5 | >5 | 5
half a million | one and a half million | a million
5G | five grams
500g | 500 mg | 500 µg
5 mg/kg | 5 mg | 5 mg/l
5% APR | 5% April
5% APR 12 months | 5% April 12 months
everyone's time | everyone is time | everyone time
what'd you say | what would you say
he's come | he is come
St. John | street John
250-1250 | 250-1251
prise | prize
"""


def auto(*texts):
    return get_normalizer("auto").normalize_all(texts, "en")


@pytest.mark.parametrize("row", SAME.strip().splitlines())
def test_same(row):
    assert len(set(auto(*row.split("|")))) == 1, auto(*row.split("|"))


@pytest.mark.parametrize("row", DIFFERENT.strip().splitlines())
def test_different(row):
    forms = auto(*row.split("|"))
    assert len(set(forms)) == len(forms), forms


@pytest.mark.parametrize(
    "text",
    [
        "one two three four five six seven eight nine ten",
        "ten nine eight",
        "no one came at first",
        "oh may i double the point",
        "half of the second quarter",
        "lena's dog",
        "otherwise promise a compromise treatise to advertise expertise at sunrise",
        "precise exercise in disguise surprises michael and phoebe",
    ],
)
def test_plain_words_stay(text):
    assert auto(text) == [text]


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("in nineteen eighty four", "in 1985"),
        ("$5 million", "five billion dollars"),
        ("$5 million", "five million"),
        ("four percent", "for percent"),
        ("555-1212", "five five five one to one two"),
        ("it doesn't", "it didn't"),
        ("March 5th", "March 6"),
        ("3:30", "three forty"),
    ],
)
def test_one_wrong_word_is_one_error(said, heard):
    assert Levenshtein.distance(*(line.split() for line in auto(said, heard))) == 1


@pytest.mark.parametrize(
    ("text", "digits"),
    [
        ("nine one one", "911"),
        ("seven thirty seven", "737"),
        ("ten sixty six", "1066"),
        ("nine oh two one oh", "90210"),
        ("one five", None),
        ("20, 1", "21"),
        ("2020. Two", "2022"),
        ("20. First", "21st"),
        ("5 million. 20", "5000020"),
        ("10, 1", None),
        ("110, 5", None),
        ("25, 1", None),
        ("200, 300", None),
        ("one to one", None),
    ],
)
def test_digit_string(text, digits):
    words = auto(text)[0].split()
    assert {(start, end): whole for start, end, whole in digit_strings(words)}.get((0, len(words))) == digits


def spoken(number, conjunction):
    small = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
        sixteen seventeen eighteen nineteen""".split()
    tens = "- - twenty thirty forty fifty sixty seventy eighty ninety".split()
    for size, name in [(10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred")]:
        count, rest = divmod(number, size)
        if count:
            tail = f" {conjunction * (rest < 100)} {spoken(rest, conjunction)}" if rest else ""
            return f"{spoken(count, conjunction)} {name}{tail}"
    if number < 20:
        return small[number]
    return tens[number // 10] + (f"-{small[number % 10]}" if number % 10 else "")


def test_every_cardinal_has_one_form_of_its_own():
    numbers = {
        *range(1200),
        *(int(f"{7**power}"[:digits]) for power in range(14, 60) for digits in range(4, 13)),
    }
    numbers |= {a * 10**power + b for a in (1, 20, 305) for power in (3, 6, 9) for b in (0, 1, 40, 900, 5000)}
    forms = [set(auto(f"{n}", f"{n:,}", spoken(n, ""), spoken(n, "and"))) for n in numbers]
    assert [form for form in forms if len(form) > 1] == []
    assert len(set().union(*forms)) == len(numbers)


PIECES = """one two twenty hundred thousand million first hundredth point oh o and a half the of
    to may double $ £ % - / : . , ' 0 1 05 20 1990 3.5 st s m p pm dollars cents um uh mm it's
    he'd dr [ ] ( ) ½ ² ٣ ①""".split()


@given(st.lists(st.sampled_from([*PIECES, *" " * 40]), max_size=25).map("".join) | st.text())
def test_any_text_gives_words_between_single_spaces(text):
    (line,) = auto(text)
    assert line == " ".join(line.split())


@pytest.mark.slow
def test_punctuation_and_case_never_make_an_error(data):
    path = data / "librispeech-hyps/verli/librispeech-openai-gpt-4o-transcribe.json"
    texts = [t for t in json.loads(path.read_text()).values() if not re.search(r"\d|Hon\.", t)]
    bare = [text.replace(",", "").replace("-", " ").replace("?", "").upper() for text in texts]
    assert [(a, b) for a, b in zip(auto(*texts), auto(*bare), strict=True) if a != b] == []


def test_the_shared_pairs(data):
    rows = [
        line.split("\t") for line in (data.parent / "cases/text-pairs.tsv").read_text("utf-8").splitlines()
    ]
    _, _, references, hypotheses, wanted = zip(*(row for row in rows if row[0] == "en"), strict=True)
    errors = Scorer().prepare(references, ["en"] * len(references)).count(hypotheses).words.errors
    assert ["differ" if each else "match" for each in errors] == list(wanted)
