package dev.semel.internal.content;

/** Gives each number one spelling, working on its digits: exact, and in linear time. */
final class JsonNumber {
  private static final int LONGEST_EXPONENT = 17;
  private static final int MOST_ZEROS = 20;

  private JsonNumber() {}

  /** Whether {@link #plain} would leave it as it is. Most numbers are, and need no string. */
  static boolean isPlain(byte[] text, int offset, int length) {
    boolean whole = true;
    for (int i = offset; i < offset + length; i++) {
      if (text[i] > '9') {
        return false;
      }
      whole &= text[i] != '.';
    }
    boolean endsInZero = text[offset + length - 1] == '0';
    return length <= MOST_ZEROS && (!endsInZero || (whole && text[offset] != '-'));
  }

  /** The shortest decimal, as a form would send it, unless the point is far from the last digit. */
  static String plain(String number) {
    int mark = Math.max(number.indexOf('e'), number.indexOf('E'));
    int end = mark < 0 ? number.length() : mark;
    int point = number.indexOf('.');
    if (number.length() - end - 1 > LONGEST_EXPONENT) {
      return number;
    }
    String sign = number.startsWith("-") ? "-" : "";
    String digits = number.substring(sign.length(), end).replace(".", "");
    long exponent = mark < 0 ? 0 : Long.parseLong(number.substring(mark + 1));
    exponent -= point < 0 ? 0 : end - point - 1;
    int first = 0;
    int last = digits.length();
    for (; last > 0 && digits.charAt(last - 1) == '0'; last--) {
      exponent++;
    }
    if (last == 0) {
      return "0";
    }
    while (digits.charAt(first) == '0') {
      first++;
    }
    return sign + spell(digits.substring(first, last), exponent);
  }

  private static String spell(String digits, long exponent) {
    if (Math.abs(exponent) > MOST_ZEROS) {
      return digits + "e" + exponent;
    }
    if (exponent >= 0) {
      return digits + "0".repeat((int) exponent);
    }
    String padded = "0".repeat((int) Math.max(0, 1 - exponent - digits.length())) + digits;
    int point = padded.length() + (int) exponent;
    return padded.substring(0, point) + "." + padded.substring(point);
  }
}
