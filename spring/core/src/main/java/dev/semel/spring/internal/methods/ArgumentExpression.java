package dev.semel.spring.internal.methods;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.NoSuchElementException;
import java.util.UUID;
import java.util.regex.Pattern;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** A Spring expression over a method's arguments. */
final class ArgumentExpression {
  private static final ParameterNameDiscoverer NAMES = new DefaultParameterNameDiscoverer();

  /** What {@link Object#toString} prints for an array, or for a class in a package. */
  private static final Pattern IDENTITY =
      Pattern.compile("(?:\\.[A-Z][\\w$]{0,200};?|\\[[A-Z])@[0-9a-f]{1,8}(?![\\w.-])");

  private final SpelExpression expression;
  private final Method method;

  ArgumentExpression(String text, Method method) {
    expression = new SpelExpressionParser().parseRaw(text);
    this.method = method;
  }

  Object value(MethodInvocation call) {
    return required(expression.getValue(context(call)));
  }

  /** A key must be text, a number or a UUID. Other types may print differently for equal values. */
  String key(MethodInvocation call) {
    EvaluationContext context = context(call);
    requireOperands(expression.getAST(), context);
    Object key = required(expression.getValue(context));
    if (!(key instanceof CharSequence || key instanceof Number || key instanceof UUID)) {
      throw wrong(
          "is a " + key.getClass().getName() + ", where text, a number or a UUID is needed");
    }
    for (Object argument : call.getArguments()) {
      if (argument != null
          && key instanceof CharSequence
          && key.toString().contains(ObjectUtils.identityToString(argument))) {
        throw printsIdentity(argument);
      }
    }
    return key.toString();
  }

  /**
   * Refuses a null or blank operand, or all calls with no id would share {@code 'order:' + #id}.
   */
  private void requireOperands(SpelNode node, EvaluationContext context) {
    if (node instanceof OpPlus) {
      for (int i = 0; i < node.getChildCount(); i++) {
        requireOperands(node.getChild(i), context);
      }
    } else if (!(node instanceof Literal)) {
      Object operand = required(node.getValue(new ExpressionState(context)));
      if (!(operand instanceof CharSequence) && IDENTITY.matcher(operand.toString()).find()) {
        throw printsIdentity(operand);
      }
      if (node instanceof CompoundExpression path
          && operand instanceof CharSequence text
          && printsLast(path)
          && IDENTITY.matcher(text).find()) {
        throw wrong("calls toString() on an object that prints differently for equal values");
      }
    }
  }

  private static boolean printsLast(CompoundExpression path) {
    return path.getChild(path.getChildCount() - 1) instanceof MethodReference call
        && call.getName().equals("toString");
  }

  private Object required(@Nullable Object value) {
    if (value == null || (value instanceof CharSequence text && text.toString().isBlank())) {
      IllegalArgumentException missing =
          wrong("has a value that is " + (value == null ? "null" : "blank"));
      // This cause tells a listener that the fault is its message's, and not its code's.
      missing.initCause(new NoSuchElementException(missing.getMessage()));
      throw missing;
    }
    return value;
  }

  private IllegalArgumentException printsIdentity(Object value) {
    return wrong(
        "has a "
            + value.getClass().getName()
            + " that prints differently for equal values, where text, a number or a UUID is"
            + " needed");
  }

  private IllegalArgumentException wrong(String fault) {
    return new IllegalArgumentException(
        "\""
            + expression.getExpressionString()
            + "\" on "
            + ClassUtils.getQualifiedMethodName(method)
            + " "
            + fault);
  }

  private EvaluationContext context(MethodInvocation call) {
    return new MethodBasedEvaluationContext(
        requireNonNull(call.getThis()), method, call.getArguments(), NAMES);
  }
}
