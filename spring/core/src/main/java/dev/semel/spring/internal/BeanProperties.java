package dev.semel.spring.internal;

import java.beans.PropertyDescriptor;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;

/** Reads a property of a bean whose type is not known here. */
public final class BeanProperties {
  private BeanProperties() {}

  /** Null if the bean has no such property. */
  public static @Nullable Object read(Object bean, String name) {
    PropertyDescriptor property = BeanUtils.getPropertyDescriptor(bean.getClass(), name);
    Method getter = property == null ? null : property.getReadMethod();
    if (getter == null) {
      return null;
    }
    ReflectionUtils.makeAccessible(getter);
    return ReflectionUtils.invokeMethod(getter, bean);
  }
}
