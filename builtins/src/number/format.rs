//! The ways to print a number, other than the shortest decimal one.

use num_bigint::BigUint;
use num_traits::FromPrimitive;

/// No double has more significant decimal digits.
const MAX_EXACT_DIGITS: usize = 767;

/// The magnitude of a finite number, as `d.ddd` × 10^`exponent`.
struct Decimal {
    digits: String,
    exponent: i32,
}

impl Decimal {
    fn parse(scientific: &str) -> Decimal {
        let (mantissa, exponent) = scientific.split_once('e').expect("Rust prints an exponent");
        Decimal { digits: mantissa.replace('.', ""), exponent: exponent.parse().expect("it is an integer") }
    }

    fn shortest(number: f64) -> Decimal {
        Decimal::parse(&format!("{:e}", number.abs()))
    }

    /// Rust rounds a tie to even and JavaScript away from zero, so this asks for a digit more and rounds it off.
    fn with_digits(number: f64, count: usize) -> Decimal {
        let print = |decimals: usize| Decimal::parse(&format!("{:.decimals$e}", number.abs()));
        let longer = print(count);
        // A 5 may itself have been rounded up.
        if longer.digits.ends_with('5') { print(MAX_EXACT_DIGITS) } else { longer }.rounded(count)
    }

    /// Keeps `count` digits, and rounds halves up.
    fn rounded(mut self, count: usize) -> Decimal {
        let up = self.digits.as_bytes().get(count).is_some_and(|&digit| digit >= b'5');
        self.digits.truncate(count);
        if up {
            self.digits.truncate(self.digits.trim_end_matches('9').len());
            let last = self.digits.pop();
            self.digits.push(last.map_or('1', |digit| (digit as u8 + 1).into()));
            self.exponent += i32::from(last.is_none());
            self.digits += &"0".repeat(count.saturating_sub(self.digits.len()));
        }
        self
    }

    fn scientific(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        format!("{first}{}{rest}e{:+}", point(rest), self.exponent)
    }

    /// The digits before and after the point.
    fn positional(&self) -> (String, String) {
        let Decimal { digits, exponent } = self;
        match usize::try_from(*exponent) {
            Ok(exponent) => {
                let (whole, fraction) = digits.split_at(digits.len().min(exponent + 1));
                (format!("{whole:0<width$}", width = exponent + 1), fraction.into())
            }
            Err(_) => ("0".into(), "0".repeat((-exponent - 1) as usize) + digits),
        }
    }
}

fn sign(negative: bool) -> &'static str {
    if negative { "-" } else { "" }
}

fn point(fraction: &str) -> &'static str {
    if fraction.is_empty() { "" } else { "." }
}

/// With no count of significant digits, as many as it takes.
pub(super) fn exponential(number: f64, count: Option<usize>) -> String {
    let decimal = count.map_or_else(|| Decimal::shortest(number), |count| Decimal::with_digits(number, count));
    format!("{}{}", sign(number < 0.0), decimal.scientific())
}

pub(super) fn precision(number: f64, count: usize) -> String {
    let sign = sign(number < 0.0);
    let decimal = Decimal::with_digits(number, count);
    if !(-6..count as i32).contains(&decimal.exponent) {
        return format!("{sign}{}", decimal.scientific());
    }
    let (whole, fraction) = decimal.positional();
    format!("{sign}{whole}{}{fraction}", point(&fraction))
}

/// As in the locale `en-US`: thousands grouped, and at most three decimals.
pub(super) fn locale(number: f64) -> String {
    let sign = sign(number.is_sign_negative());
    if !number.is_finite() {
        return if number.is_nan() { "NaN".into() } else { format!("{sign}∞") };
    }
    let decimal = Decimal::shortest(number);
    let Ok(count) = usize::try_from(decimal.exponent + 4) else { return format!("{sign}0") };
    let (whole, fraction) = decimal.rounded(count).positional();
    let fraction = fraction.trim_end_matches('0');
    format!("{sign}{}{}{fraction}", group_thousands(&whole), point(fraction))
}

pub(super) fn group_thousands(digits: &str) -> String {
    let mut grouped = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// A finite number: its whole part exactly, and as much of its fraction as tells it from its neighbours.
pub(super) fn in_radix(number: f64, radix: u8) -> String {
    let digit = |value: u8| char::from_digit(value.into(), radix.into()).expect("it is below the radix");
    let (fraction, carry) = fraction_digits(number.abs(), radix);
    let whole = number.abs().trunc() + f64::from(carry);
    let mut text = String::from(sign(number < 0.0));
    if whole < u64::MAX as f64 {
        let whole = whole as u64;
        let radix = u64::from(radix);
        let mut digits = [0; 64];
        let mut start = 64;
        for rest in std::iter::successors(Some(whole), |&rest| (rest >= radix).then(|| rest / radix)) {
            start -= 1;
            digits[start] = (rest % radix) as u8;
        }
        text.extend(digits[start..].iter().map(|&value| digit(value)));
    } else {
        text += &BigUint::from_f64(whole).expect("it is finite").to_str_radix(radix.into());
    }
    text.extend((!fraction.is_empty()).then_some('.'));
    text.extend(fraction.into_iter().map(digit));
    text
}

/// The digits after the point, and whether rounding them carried into the whole part.
fn fraction_digits(number: f64, radix: u8) -> (Vec<u8>, bool) {
    let mut digits = Vec::new();
    let mut rest = number.fract();
    // Anything nearer than this reads back as the same number.
    let mut tolerance = ((number.next_up() - number) / 2.0).max(f64::from_bits(1));
    while rest >= tolerance {
        (rest, tolerance) = (rest * f64::from(radix), tolerance * f64::from(radix));
        let digit = rest as u8;
        digits.push(digit);
        rest -= f64::from(digit);
        if (rest > 0.5 || (rest == 0.5 && digit % 2 == 1)) && rest + tolerance > 1.0 {
            while digits.pop_if(|digit| *digit + 1 == radix).is_some() {}
            let carry = digits.last_mut().map(|last| *last += 1).is_none();
            return (digits, carry);
        }
    }
    (digits, false)
}
