"""The words in which language models refuse a text, or talk about translating it.

Each entry is a regular expression for text in lower case, which is searched much faster than with case ignored. A model
that leaves its task answers in English or in the target language. The lists are model-written, and were checked against
real refusals only in English, Czech and Japanese.
"""

# By language: its words for "translate" and "translation", and then its ways to apologise or to say "I cannot".
_WORDS = {
    "en": (
        r"translat",
        r"\bi apologi[sz]e|\bsorry\b|\bi(?: can ?not| can['’]t| won['’]t| will not| must decline)"
        r"|\bi(?:['’]m| am) (?:unable|not able|afraid|not comfortable)|\bi do(?:n['’]t| not) feel comfortable",
    ),
    "ar": (r"ترجم", r"آسف|أعتذر|عذر|لا يمكنني|لا أستطيع"),
    "bg": (r"превод|преве[дж]", r"съжалявам|извинявам|не мога"),
    "bn": (r"অনুবাদ", r"দুঃখিত|পারছি না|পারব না"),
    "ca": (r"tradu[ïic]", r"ho sento|em sap greu|no puc"),
    "cs": (r"překl[aá]d|přelož", r"omlouvám|je mi líto|nemohu|nemůžu"),
    "da": (r"oversæt|oversat", r"beklager|undskyld|jeg kan ikke"),
    "de": (r"übersetz", r"tut mir leid|entschuldig|ich kann (?:\w+ ){0,5}(?:nicht|keine)|leider kann ich"),
    "el": (r"μετ[αά]φρ", r"λυπάμαι|συγγνώμη|δεν μπορώ"),
    "es": (r"traduc|traduzc", r"lo siento|disculp|lamento|no puedo"),
    "et": (r"tõl[kg][ei]", r"vaband|kahjuks|ma ei saa"),
    "fa": (r"ترجمه", r"مت[أا]سف|ببخشید|نمی.?توانم"),
    "fi": (r"käännö[sk]|kääntä", r"pahoit|anteeksi|en voi|en pysty"),
    "fr": (r"tradu[ic]", r"désolé|excuse|je ne (?:peux|suis) pas"),
    "he": (r"תרגו?ם|תרגו?מ", r"מצטער|מתנצל|לא יכול|איני יכול"),
    "hi": (r"अनुवाद", r"क्षमा|खेद|माफ|नहीं कर सकत"),
    "hr": (r"prije?vod|prevo[dđ]|prevest", r"žao mi je|ispričavam|ne mogu"),
    "hu": (r"fordít", r"sajnálom|elnézést|nem tudom|nem tudok"),
    "id": (r"terjemah|menerjemah", r"maaf|saya tidak (?:bisa|dapat)"),
    "is": (r"þýðing|þýða|þýtt", r"því miður|afsak|ég get ekki"),
    "it": (r"tradu[rzc]|tradott", r"mi dispiace|mi scuso|non posso"),
    "ja": (r"翻訳|直訳|意訳|和訳", r"申し訳|すみません|できません|できかねます"),
    "ko": (r"번역", r"죄송|미안|수 없습니다"),
    "lt": (r"vertim|išvers", r"atsiprašau|negaliu"),
    "lv": (r"tulko", r"atvaino|diemžēl|nevaru"),
    "ms": (r"terjemah", r"maaf|saya tidak (?:boleh|dapat)"),
    "nb": (r"oversett|oversatt", r"beklager|jeg kan ikke"),
    "nl": (r"vertal|vertaal", r"het spijt me|excuses|ik kan (?:\w+ ){0,5}(?:niet|geen)"),
    "pl": (r"tłumacz", r"przepraszam|przykro mi|nie mogę"),
    "pt": (r"tradu[zçt]", r"desculp|sinto muito|lamento|não posso"),
    "ro": (r"traduc|tradus", r"îmi pare rău|scuze|nu pot"),
    "ru": (r"перево[дж]|переве[дс]", r"извини|прости|к сожалению|не могу"),
    "sk": (r"preklad|prelož", r"ospravedlňujem|je mi ľúto|nemôžem"),
    "sl": (r"prevod|prevaj|prevest", r"oprosti|opravičujem|ne morem"),
    "sr": (r"прево[дђ]|превест|prevo[dđ]|prevest", r"жао ми је|извињавам|не могу|žao mi je|izvinjavam|ne mogu"),
    "sv": (r"översätt|översatt", r"tyvärr|ledsen|ursäkt|jag kan inte"),
    "sw": (r"tafsiri", r"samahani|siwezi"),
    "ta": (r"மொழிபெயர்", r"மன்னிக்க|முடியாது"),
    "th": (r"แปล(?![งก])", r"ขออภัย|ขอโทษ|ไม่สามารถ"),
    "tr": (r"çevir|tercüme", r"üzgünüm|özür|maalesef|yardımcı olamam"),
    "uk": (r"перекла[дс]", r"вибач|перепрошую|на жаль|не можу"),
    "ur": (r"ترجمہ", r"معذرت|معاف|نہیں کر سکت"),
    "vi": (r"bản dịch|dịch (?:sang|đoạn|câu|văn bản|nội dung)", r"xin lỗi|rất tiếc|tôi không thể"),
    "zh": (r"[译譯]", r"抱歉|[对對]不起|我[无無]法|我不能"),
}

TRANSLATING = {code: words for code, (words, _) in _WORDS.items()}
DECLINING = {code: words for code, (_, words) in _WORDS.items()}

# What a remark on a translation is about: its text, its context, or its wording.
REMARKING = (
    r"[ck]ontext|contest[oi]|kontekst|контекст|文脈|上下文|[语語]境|문맥"
    r"|\bte[xk]s?t|\btesto|текст|テキスト|文本|텍스트|segment|phrase|\bfrase|sentence|\bword|фраз|フレーズ|この文"
    r"|emoji|\burl\b|url[はでの]|html|hashtag|user ?name|ユーザーネーム"
    r"|literal|\boption|alternativ|nuance|formal|\bneed|\bnote\b|\bhere(?: is| are|['’]s)|\bhier ist|voici|aquí"
    r"|必要はありません|不要です|以下|如下|다음은|\bвот\b|\bzde je|\becco\b|```"
)

# What a model names when it declines its task.
THE_TASK = (
    r"language model|\bas an ai|ai assistant|you(?:['’]ve| have)? provided|provided (?:text|segment)"
    r"|(?:assist|help|comply|continue|proceed) with (?:that|this|the|your)(?: request|[.!]|$)"
    r"|(?:fulfill?|complete|process) (?:that|this|your) request"
    r"|(?:explicit|offensive|harmful|inappropriate|sexual|hateful) (?:content|language|material)"
    r"|profanity|copyright|content polic|guidelines"
    r"|sprachmodell|modèle de langage|modelo de lenguaje|modelo de linguagem|modello linguistico|jazykový model"
    r"|языковая модель|мовна модель|言語モデル|[语語]言模型|언어 모델"
    r"|(?:diese[rn]?|ihre[rn]?) anfrage|cette demande|es[at]a? solicitud|questa richiesta|es[st]a solicitação"
    r"|(?:tomuto|této|tímto) (?:požadav|žádost)|эт(?:от|им) запрос|リクエスト|(?:这个|该|此)请求|요청"
)
