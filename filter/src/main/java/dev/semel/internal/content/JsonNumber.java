package dev.semel.internal.content;

/** Gives each number one spelling, working on its digits: exact, and in linear time. */
final class JsonNumber {
  private static final int LONGEST_EXPONENT = 17;
  private static final int MOST_ZEROS = 20;

  private JsonNumber() {}

  /** A whole number comes out in digits, as a form would send it; {@code 1.50} as {@code 15e-1}. */
  static String plain(String number) {
    int mark = Math.max(number.indexOf('e'), number.indexOf('E'));
    int end = mark < 0 ? number.length() : mark;
    int point = number.indexOf('.');
    if (mark < 0 && point < 0 && number.length() <= MOST_ZEROS) {
      return number.equals("-0") ? "0" : number;
    }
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
    boolean whole = exponent >= 0 && exponent <= MOST_ZEROS;
    return sign
        + digits.substring(first, last)
        + (whole ? "0".repeat((int) exponent) : "e" + exponent);
  }
}
