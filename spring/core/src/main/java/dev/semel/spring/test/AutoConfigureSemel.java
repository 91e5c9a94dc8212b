package dev.semel.spring.test;

import dev.semel.spring.SemelAutoConfiguration;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Import;

/**
 * Gives a test a {@link SemelTester} bean. In a slice such as {@code @WebMvcTest}, which otherwise
 * runs unguarded with stand-in attempts, it also turns the guard on. If the application names no
 * store, the test gets the memory store.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ImportAutoConfiguration(SemelAutoConfiguration.class)
@Import(Tester.class)
public @interface AutoConfigureSemel {}
