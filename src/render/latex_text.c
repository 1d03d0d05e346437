/* Users' text in LaTeX. It must be right in the font encodings OT1 and T1 alike, and call for no bitmap font. */
#include "render/latex.h"

#include <string.h>

enum {
    LATEX_LONG_WORD = 18,      /* fills a cell's line, in the widest letters */
    LATEX_FULL_BLOCK = 0x2588, /* the next seven are its left seven eighths, and so on */
    LATEX_FIRST_GREEK = 0x391,
};

static const char *const latex_ascii[128] = {
    ['#'] = "\\#",
    ['$'] = "$\\$$",
    ['%'] = "\\%",
    ['&'] = "\\&",
    ['_'] = "\\_",
    ['{'] = "$\\{$",
    ['}'] = "$\\}$",
    ['\\'] = "$\\backslash$",
    ['^'] = "\\^{}",
    ['~'] = "$\\sim$",
    ['<'] = "$<$",
    ['>'] = "$>$",
    ['|'] = "$|$",
    ['"'] = "\\texttt{\\char34}",
    ['`'] = "\\`{}",
    /* At the start of a row, the \\ before them would take these for its own. */
    ['['] = "{[}",
    ['*'] = "{*}",
};

static const struct {
    uint32_t code;
    char command[20];
} latex_signs[] = {
    {0xa0, "~"},           {0xa3, "$\\mathsterling$"},
    {0xb0, "$^\\circ$"},   {0xb1, "$\\pm$"},
    {0xb2, "$^2$"},        {0xb3, "$^3$"},
    {0xb5, "$\\mu$"},      {0xb7, "$\\cdot$"},
    {0xd7, "$\\times$"},   {0xf7, "$\\div$"},
    {0x2013, "{--}"},      {0x2014, "{---}"},
    {0x2018, "{}`{}"},     {0x2019, "{}'{}"},
    {0x201c, "{}``{}"},    {0x201d, "{}''{}"},
    {0x2026, "$\\ldots$"}, {0x203a, "$\\rangle$"},
    {0x2190, "$\\gets$"},  {0x2192, "$\\to$"},
    {0x2212, "$-$"},       {0x221a, "$\\surd$"},
    {0x221e, "$\\infty$"}, {0x2248, "$\\approx$"},
    {0x2264, "$\\leq$"},   {0x2265, "$\\geq$"},
};

/* Math has no letters of its own for those that look like Latin ones. */
static const char latex_greek[][11] = {
    "",        "",      "Gamma",   "Delta",  "",      "",      "",           "Theta", "",      "",
    "Lambda",  "",      "",        "Xi",     "",      "Pi",    "",           "",      "Sigma", "",
    "Upsilon", "Phi",   "",        "Psi",    "Omega", "",      "",           "",      "",      "",
    "",        "",      "alpha",   "beta",   "gamma", "delta", "varepsilon", "zeta",  "eta",   "theta",
    "iota",    "kappa", "lambda",  "mu",     "nu",    "xi",    "",           "pi",    "rho",   "varsigma",
    "sigma",   "tau",   "upsilon", "varphi", "chi",   "psi",   "omega"};

static bool latex_lists(const uint16_t *codes, uint32_t code) {
    while (*codes && *codes != code)
        codes++;
    return *codes;
}

/* The encoding T1 and its companion have these, and OT1 does not. 0xad is a soft hyphen. */
static bool latex_needs_t1(uint32_t code) {
    static const uint16_t codes[] = {0xd0,  0xde,  0xf0,  0xfe,  0x104, 0x105,  0x110,  0x111,  0x118,  0x119, 0x12e,
                                     0x12f, 0x14a, 0x14b, 0x172, 0x173, 0x201a, 0x201e, 0x2039, 0x20ac, 0};
    return (code > 0xa0 && code < 0xc0 && code != 0xad) || latex_lists(codes, code);
}

/* LaTeX reads these from UTF-8, and builds them from a letter and an accent. */
static bool latex_knows_letter(uint32_t code) {
    static const uint16_t lacking[] = {0x126, 0x127, 0x138, 0x13f, 0x140, 0x149, 0x166, 0x167, 0};
    return code >= 0xc0 && code < 0x17f && !latex_needs_t1(code) && !latex_lists(lacking, code);
}

static void latex_write_character(struct text *out, uint32_t code, const char *bytes, size_t size) {
    for (size_t i = 0; i < COUNT_OF(latex_signs); i++)
        if (latex_signs[i].code == code) {
            text_add(out, latex_signs[i].command);
            return;
        }
    if (code - LATEX_FIRST_GREEK < COUNT_OF(latex_greek) && latex_greek[code - LATEX_FIRST_GREEK][0])
        text_printf(out, "$\\%s$", latex_greek[code - LATEX_FIRST_GREEK]);
    else if (latex_knows_letter(code))
        text_add_bytes(out, bytes, size);
    else
        text_printf(out, "\\stint%s{%04X}{%.*s}", latex_needs_t1(code) ? "latin" : "char", (unsigned)code, (int)size,
                    bytes);
}

/* The blocks of a histogram's bar become one rule. Returns their length, which may be 0. */
static size_t latex_write_bar(struct text *out, const char *text, size_t length) {
    size_t at = 0, eighths = 0;
    uint32_t code;
    for (size_t size; at < length && (size = utf8_decode(text + at, length - at, &code)) && code - LATEX_FULL_BLOCK < 8;
         at += size)
        eighths += 8 - (code - LATEX_FULL_BLOCK);
    if (eighths)
        text_printf(out, "\\rule{%.2fem}{1.4ex}", (double)eighths / 32);
    return at;
}

/* A letter and the combining accent after it. Returns their length, which may be 0. */
static size_t latex_write_accented(struct text *out, const char *text, size_t length) {
    static const char accents[] = {'`', '\'',        '^', '~', '=',          [6] = 'u',   '.',
                                   '"', [0xa] = 'r', 'H', 'v', [0x23] = 'd', [0x27] = 'c'};
    const uint32_t first_accent = 0x300;
    uint32_t code = 0;
    size_t size = length > 1 && (unsigned)(text[0] | 0x20) - 'a' < 26 ? utf8_decode(text + 1, length - 1, &code) : 0;
    if (!size || code - first_accent >= sizeof accents || !accents[code - first_accent])
        return 0;
    text_printf(out, "\\%c{%c}", accents[code - first_accent], text[0]);
    return 1 + size;
}

/* `before` and `next` are the bytes around it, or NUL. */
static void latex_write_ascii(struct text *out, char before, char character, char next) {
    if (latex_ascii[(unsigned char)character])
        text_add(out, latex_ascii[(unsigned char)character]);
    else if (character == '\'' && strchr(" (=", before) && next != ' ')
        text_add_char(out, '`');
    else if (character == ' ' && next == ' ')
        text_add(out, "\\ {}");
    else
        text_add_char(out, character);
    /* Two of these would become a dash or a quotation mark. */
    if (character == next && strchr("-,'", next))
        text_add(out, "\\kern0pt");
}

void latex_escape(struct text *out, const char *text, size_t length, bool may_break) {
    for (size_t at = 0, size, word = 0; at < length; at += size) {
        uint32_t code = (unsigned char)text[at];
        size = (code < 0x80 ? latex_write_accented : latex_write_bar)(out, text + at, length - at);
        if (!size && code < 0x80) {
            latex_write_ascii(out, (char)(at ? text[at - 1] : '\0'), text[at],
                              (char)(at + 1 < length ? text[at + 1] : '\0'));
            size = 1;
        } else if (!size) {
            size = utf8_decode(text + at, length - at, &code);
            latex_write_character(out, size ? code : 0xfffd, text + at, size);
            size += size == 0;
        }
        word = code == ' ' ? 0 : word + (code < 0x80 ? 1 : 5);
        bool is_mark = code < 0x80 && strchr("/:;,_=(<", (int)code) && !(at + 1 < length && text[at + 1] == text[at]);
        if (may_break && at + size < length && word >= (is_mark ? LATEX_LONG_WORD / 2 : LATEX_LONG_WORD)) {
            text_add(out, is_mark ? "\\allowbreak{}" : "\\penalty500{}");
            word = 0;
        }
    }
}

static void latex_write_law_word(struct text *out, const char *word, size_t length) {
    static const char *const symbols[][2] = {{"*", "$\\cdot$"},
                                             {"-", "$-$"},
                                             {">=", "$\\geq$"},
                                             {"n", "$n$"},
                                             {"us", "$\\mu$s"},
                                             {"log2(n)", "$\\log_2 n$"},
                                             {"log2(n)^2", "$\\log_2^2 n$"}};
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (strlen(symbols[i][0]) == length && memcmp(symbols[i][0], word, length) == 0) {
            text_add(out, symbols[i][1]);
            return;
        }
    if (strncmp(word, "n^", 2) == 0 && 2 + strspn(word + 2, "0123456789.") == length)
        text_printf(out, "$n^{%.*s}$", (int)length - 2, word + 2);
    else
        latex_escape(out, word, length, false);
}

void latex_write_law(struct text *out, const char *law) {
    for (size_t length; *law; law += length + (law[length] == ' ')) {
        latex_write_law_word(out, law, length = strcspn(law, " "));
        text_add(out, law[length] ? " " : "");
    }
}
