package dev.semel.internal.content;

/** Gives each number one spelling, working on its digits: exact, and in linear time. */
final class JsonNumber {
  private static final int LONGEST_EXPONENT = 17;
  private static final int MOST_ZEROS = 20;

  private JsonNumber() {}

  /**
   * How much of a number with no exponent is its {@link #plain} spelling, or 0 if that takes more
   * than dropping zeros at its end. Most numbers thus need no string.
   *
   * @param point where its whole part ends
   */
  static int plainLength(byte[] text, int start, int point, int end) {
    int last = end;
    while (last > point && (text[last - 1] == '0' || last == point + 1)) {
      last--;
    }
    boolean isMinusZero = last - start == 2 && text[start] == '-' && text[start + 1] == '0';
    return end - start > MOST_ZEROS || isMinusZero ? 0 : last - start;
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
