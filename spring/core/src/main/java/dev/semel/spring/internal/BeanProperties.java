package dev.semel.spring.internal;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;

/** Reads a property of a bean whose type is not known here. */
public final class BeanProperties {
  private BeanProperties() {}

  /** Null if the bean has no such property. */
  public static @Nullable Object read(Object bean, String name) {
    BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(bean);
    return properties.isReadableProperty(name) ? properties.getPropertyValue(name) : null;
  }
}
