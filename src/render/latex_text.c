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
    char command[16];
} latex_signs[] = {
    {0xa0, "~"},           {0xb0, "$^\\circ$"},    {0xb1, "$\\pm$"},       {0xb2, "$^2$"},      {0xb3, "$^3$"},
    {0xb5, "$\\mu$"},      {0xb7, "$\\cdot$"},     {0xd7, "$\\times$"},    {0xf7, "$\\div$"},   {0x2013, "{--}"},
    {0x2014, "{---}"},     {0x2018, "{}`{}"},      {0x2019, "{}'{}"},      {0x201c, "{}``{}"},  {0x201d, "{}''{}"},
    {0x2026, "$\\ldots$"}, {0x203a, "$\\rangle$"}, {0x2190, "$\\gets$"},   {0x2192, "$\\to$"},  {0x2212, "$-$"},
    {0x221a, "$\\surd$"},  {0x221e, "$\\infty$"},  {0x2248, "$\\approx$"}, {0x2264, "$\\leq$"}, {0x2265, "$\\geq$"},
};

/* Math has no letters of its own for those that look like Latin ones. */
static const char latex_greek[][11] = {
    "",        "",      "Gamma",   "Delta",  "",      "",      "",           "Theta", "",      "",
    "Lambda",  "",      "",        "Xi",     "",      "Pi",    "",           "",      "Sigma", "",
    "Upsilon", "Phi",   "",        "Psi",    "Omega", "",      "",           "",      "",      "",
    "",        "",      "alpha",   "beta",   "gamma", "delta", "varepsilon", "zeta",  "eta",   "theta",
    "iota",    "kappa", "lambda",  "mu",     "nu",    "xi",    "",           "pi",    "rho",   "varsigma",
    "sigma",   "tau",   "upsilon", "varphi", "chi",   "psi",   "omega"};

/* LaTeX reads these from UTF-8, and builds them from a letter and an accent. */
static bool latex_knows_letter(uint32_t code) {
    static const uint16_t lacking[] = {0xd0,  0xde,  0xf0,  0xfe,  0x104, 0x105, 0x110, 0x111,
                                       0x118, 0x119, 0x126, 0x127, 0x12e, 0x12f, 0x138, 0x13f,
                                       0x140, 0x149, 0x14a, 0x14b, 0x166, 0x167, 0x172, 0x173};
    for (size_t i = 0; i < COUNT_OF(lacking); i++)
        if (lacking[i] == code)
            return false;
    return code >= 0xc0 && code < 0x17f;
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
        text_printf(out, "\\stintchar{%04X}{%.*s}", (unsigned)code, (int)size, bytes);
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

/* `next` is the byte after it, or NUL. */
static void latex_write_ascii(struct text *out, char character, char next) {
    if (latex_ascii[(unsigned char)character])
        text_add(out, latex_ascii[(unsigned char)character]);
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
        if (code < 0x80) {
            latex_write_ascii(out, text[at], (char)(at + 1 < length ? text[at + 1] : '\0'));
            size = 1;
        } else if (!(size = latex_write_bar(out, text + at, length - at))) {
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
