"""Every spelling of a country, city or region, with its region and coordinates."""

import difflib
import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from .errors import DataError

Level = Literal["city", "country", "region"]
MSA = "MSA"


@dataclass(frozen=True)
class Place:
    code: str
    """An ISO 3166 country code, a MADAR city code, a region's name, or `MSA`."""
    name: str
    level: Level
    region: str
    country: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    arabic: tuple[str, ...] = ()

    def at(self, level: Level) -> str | None:
        """The code of the place that holds this one; None where `level` is finer than its own."""
        if level == "region":
            return self.region
        if level == "country" or self.code == MSA:
            return self.country
        return self.code if self.level == "city" else None


_REGIONS = {
    "Nile": "Nile Basin, Nile Valley",
    "Levant": "Levantine, LEV, DIAL_LEV, Sham, Shami, apc, ajp",
    "Iraq": "",
    "Gulf": "GLF, DIAL_GLF, Khaleeji, afb",
    "Aden": "Gulf of Aden",
    "Maghreb": "Magreb, Maghrebi, MGR, NOR, North Africa, DIAL_MGR",
}
REGIONS = (MSA, *_REGIONS)

# Code | name | region | centre | Arabic names | other spellings. Centres are OpenStreetMap's for
# the transfer paper's eight countries, as it used, and approximate for the rest.
_COUNTRIES = """
AE|United Arab Emirates|Gulf|24.0|54.0|الإمارات|ARE, UAE, Emirates, Emirati
BH|Bahrain|Gulf|26.03|50.55|البحرين|BHR, BAH, Bahraini, abv
DJ|Djibouti|Aden|11.81|42.85|جيبوتي|DJI
DZ|Algeria|Maghreb|28.0000272|2.9999825|الجزائر|DZA, Algerian, arq
EG|Egypt|Nile|26.2540493|29.2675469|مصر|EGY, Egyptian, DIAL_EGY, arz, aec
IQ|Iraq|Iraq|33.1|44.17|العراق|IRQ, IRA, Iraqi, acm, ayp
JO|Jordan|Levant|31.1667049|36.941628|الأردن|JOR, Jordanian
KM|Comoros|Aden|-11.9|43.9|جزر القمر|COM
KW|Kuwait|Gulf|29.27|47.5|الكويت|KWT, KUW, KU, Kuwaiti
LB|Lebanon|Levant|33.8750629|35.843409|لبنان|LBN, LEB, Lebanese
LY|Libya|Maghreb|26.82|18.12|ليبيا|LBY, LIB, Libyan, ayl
MA|Morocco|Maghreb|31.1728205|-7.3362482|المغرب|MAR, MOR, Moroccan, ary
MR|Mauritania|Maghreb|20.25|-9.24|موريتانيا|MRT, MAU, Mauritanian, Hassaniya, mey
OM|Oman|Gulf|21.0000287|57.0036901|سلطنة عمان, عمان|OMN, OMA, Omani, acx
PS|Palestine|Levant|31.95|35.27|فلسطين|PSE, PAL, PL, Palestinian
QA|Qatar|Gulf|25.33|51.23|قطر|QAT, Qatari
SA|Saudi Arabia|Gulf|25.6242618|42.3528328|السعودية|SAU, KSA, Saudi, Najdi, Hijazi, ars, acw
SD|Sudan|Nile|14.58|29.49|السودان|SDN, SUD, Sudanese, apd
SO|Somalia|Aden|5.15|46.2|الصومال|SOM, Somali
SY|Syria|Levant|34.64|39.05|سوريا, سورية|SYR, Syrian
TN|Tunisia|Maghreb|33.84|9.4|تونس|Tunisian, aeb
YE|Yemen|Aden|16.3471243|47.8915271|اليمن|YEM, Yemeni, acq, ayn, ayh
"""
# MADAR's cities, with coordinates from GeoNames (CC BY 4.0). TUN is Tunis, and so also Tunisia.
_CITIES = """
ALE|Aleppo|SY|36.20124|37.16117|حلب|
ALG|Algiers|DZ|36.73225|3.08746||
ALX|Alexandria|EG|31.20176|29.91582|الإسكندرية|
AMM|Amman|JO|31.95522|35.94503||
ASW|Aswan|EG|24.09082|32.89942|أسوان|
BAG|Baghdad|IQ|33.34058|44.40088|بغداد|
BAS|Basra|IQ|30.50852|47.7804|البصرة|
BEI|Beirut|LB|33.89332|35.50157|بيروت|
BEN|Benghazi|LY|32.11486|20.06859|بنغازي|
CAI|Cairo|EG|30.06263|31.24967|القاهرة|
DAM|Damascus|SY|33.5102|36.29128|دمشق|
DOH|Doha|QA|25.28545|51.53096|الدوحة|
FES|Fes|MA|34.03313|-5.00028|فاس|Fez
JED|Jeddah|SA|21.49012|39.18624|جدة|
JER|Jerusalem|PS|31.76904|35.21633|القدس|
KHA|Khartoum|SD|15.55177|32.53241|الخرطوم|
MOS|Mosul|IQ|36.335|43.11889|الموصل|
MUS|Muscat|OM|23.58413|58.40778|مسقط|
RAB|Rabat|MA|34.01325|-6.83255|الرباط|
RIY|Riyadh|SA|24.68773|46.72185|الرياض|
SAL|Salt|JO|32.03917|35.72722|السلط|
SAN|Sanaa|YE|15.35452|44.20646|صنعاء|
SFX|Sfax|TN|34.74056|10.76028|صفاقس|
TRI|Tripoli|LY|32.88743|13.18733|طرابلس|
TUN|Tunis|TN|36.81897|10.16579||
"""
_SPELLING = str.maketrans("أإآة", "اااه")


def _key(spelling: str) -> str:
    return re.sub(r"[\W_]", "", spelling).casefold().translate(_SPELLING)


def _parts(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split(", ")))


@cache
def _spellings() -> dict[str, Place]:
    index: dict[str, Place] = {}

    def add(place: Place, others: str) -> None:
        for spelling in (place.code, place.name, *place.arabic, *_parts(others)):
            index.setdefault(_key(spelling), place)

    add(Place(MSA, MSA, "country", MSA, MSA), "Modern Standard Arabic, Fusha, arb, الفصحى")
    for level, table in (("country", _COUNTRIES), ("city", _CITIES)):
        for row in table.strip().splitlines():
            code, name, within, north, east, arabic, others = row.split("|")
            position = (float(north), float(east), _parts(arabic))
            if level == "country":
                add(Place(code, name, "country", within, code, *position), others)
                index[_key(f"ar-{code}")] = index[_key(code)]
            else:
                region = index[_key(within)].region
                add(Place(code, name, "city", region, within, *position), others)
    for name, others in _REGIONS.items():
        add(Place(name, name, "region", name), others)
    return index


def places(level: Level) -> list[Place]:
    """Every city, country or region; MSA is none of them."""
    found = dict.fromkeys(_spellings().values())
    return [place for place in found if place.level == level and place.code != MSA]


def find_place(spelling: object) -> Place | None:
    return _spellings().get(_key(spelling)) if isinstance(spelling, str) else None


def require_place(spelling: str) -> Place:
    place = find_place(spelling)
    if place is None:
        close = difflib.get_close_matches(_key(str(spelling)), _spellings(), n=1, cutoff=0.75)
        hint = f"; did you mean {_spellings()[close[0]].name}?" if close else ""
        raise DataError(f"{spelling!r} is not a known country, city or region{hint}")
    return place
