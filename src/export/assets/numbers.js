/* Writes numbers as profile/quantity.c and render/sheet.c do, but with commas in all plain whole numbers. */
/* global contents */
/* exported countText, counted, quantityText, percentText, cellText, plainText, plainUnit */

const TIME_UNITS = {ns: 1, us: 1e3, ms: 1e6, s: 1e9};
const PREFIXES = ["", "k", "M", "G", "T", "P", "E"];
const isTime = (unit) => unit === "ns" || unit.startsWith("ns/");

const countText = (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");
const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
const exponentText = (value, decimals) => value.toExponential(decimals).replace(/([+-])(\d)$/, "$10$2");

function fixedText(value, decimals) {
    const units = Math.round(Math.abs(value) * Number(`1e${decimals}`));
    if (!(units < 1e15)) return Math.abs(value) < 1e18 ? value.toFixed(decimals) : exponentText(value, decimals);
    const digits = String(units).padStart(decimals + 1, "0");
    const point = digits.length - decimals;
    return `${value < 0 && units > 0 ? "-" : ""}${digits.slice(0, point)}${decimals ? "." : ""}${digits.slice(point)}`;
}

function decimalsFor(size, digits) {
    let decimals = 0;
    while (decimals <= 17 && size * Number(`1e${decimals + 1}`) < Number(`1e${digits}`) - 0.5) decimals++;
    return decimals;
}

function roundedText(value, digits) {
    const decimals = value === 0 ? 0 : decimalsFor(Math.abs(value), digits);
    return decimals > 17 || !(Math.abs(value) < 1e18) ? exponentText(value, digits - 1) : fixedText(value, decimals);
}

function reachesThousand(size, digits) {
    return size >= 1000 || (size > 999 && size >= 1000 - 0.5 / Number(`1e${decimalsFor(size, digits)}`));
}

function scaleOf(value, unit, digits) {
    const climb = (size, step, names, rest) => {
        let index = 0;
        const isLow = () => (value === 0 ? size < 1 : reachesThousand(Math.abs(value) / size, digits));
        for (; index + 1 < names.length && isLow(); index++) size *= step;
        return {start: names[index], rest, size};
    };
    const isLarge = Math.abs(value) >= 1e6;
    if (isTime(unit)) {
        const [rest, names] = [unit.slice(2), Object.keys(TIME_UNITS)];
        if (contents.timeUnit) return {start: contents.timeUnit, rest, size: TIME_UNITS[contents.timeUnit]};
        return rest ? climb(1, 1000, names, rest) : climb(1e-3, 1000, ["ps", ...names], rest);
    }
    if (/^B(\/|$)/.test(unit)) return climb(1, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"], unit.slice(1));
    if (unit === "/s" || unit === "1/s") return climb(1, 1000, PREFIXES, "/s");
    if (unit === "items/s" || (unit === "cycles" && isLarge)) {
        return climb(
            1,
            1000,
            PREFIXES.map((prefix) => prefix && `${prefix} `),
            unit,
        );
    }
    return unit === "" && isLarge ? climb(1, 1000, PREFIXES, unit) : {start: "", rest: unit, size: 1};
}

function quantityText(quantity, unit, digits = contents.digits || 3) {
    const {start, rest, size} = scaleOf(quantity, unit, digits);
    let value = quantity / size;
    const isNearlyOne = Math.abs(value) < 1 && reachesThousand(Math.abs(value) * 1000 * (1 + 1e-15), digits);
    if (isNearlyOne && digits < 15) value = Math.sign(value);
    const isWhole = (start === "" || start === "B") && Number.isInteger(value) && Math.abs(value) < 1e15;
    const number = isWhole ? fixedText(value, 0) : roundedText(value, digits);
    if (unit === "" && start === "" && /^-?\d+$/.test(number)) return countText(number);
    return start || rest ? `${number} ${start === "us" ? "µs" : start}${rest}` : number;
}

const digitsOr = (value, decimals) =>
    contents.digits ? roundedText(value, contents.digits) : fixedText(value, decimals);
const percentText = (fraction) => `${digitsOr(fraction * 100, 1)}%`;

const WRITERS = {
    text: (text) => text,
    count: countText,
    quantity: (value, unit) => quantityText(Number(value), unit),
    ratio: (value) => `x${digitsOr(value, 2)}`,
    percent: percentText,
    change: (value) => `${value > 0 ? "+" : ""}${digitsOr(value * 100, Math.abs(value * 100) < 0.995 ? 2 : 1)}%`,
};

/* For people. */
function cellText({style, value}) {
    return style && !style.isHidden ? style.sign + WRITERS[style.kind](value, style.unit) : "";
}

/* For programs, as in the command's CSV. A whole number that no double holds is a string of digits. */
function plainText({style, value}) {
    if (!style) return "";
    const size = isTime(style.unit) ? TIME_UNITS[contents.timeUnit || "s"] : 1;
    const rounds = contents.digits && isTime(style.unit);
    if (rounds || (typeof value !== "string" && style.kind !== "count")) {
        return contents.digits ? roundedText(value / size, contents.digits) : String(value / size);
    }
    const places = -Math.round(Math.log10(size));
    return size === 1 ? String(value) : `${value.slice(0, places)}.${value.slice(places)}`.replace(/\.?0*$/, "");
}

const plainUnit = (unit) => (isTime(unit) ? (contents.timeUnit || "s") + unit.slice(2) : unit);
