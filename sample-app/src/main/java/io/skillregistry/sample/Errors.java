package io.skillregistry.sample;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.SkillException;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.StateStoreException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Turns the registry's exceptions into problem details. */
@RestControllerAdvice
class Errors {

    static String required(@Nullable String value, String field) {
        if (value == null || value.isBlank()) {
            throw new IllegalArgumentException("Give '" + field + "' in the JSON body");
        }
        return value;
    }

    @ExceptionHandler({SkillException.class, IllegalArgumentException.class})
    ProblemDetail explain(RuntimeException e) {
        HttpStatus status = HttpStatus.CONFLICT;
        if (e instanceof SkillNotFoundException) {
            status = HttpStatus.NOT_FOUND;
        } else if (e instanceof AmbiguousSkillException || e instanceof IllegalArgumentException) {
            status = HttpStatus.BAD_REQUEST;
        } else if (e instanceof StateStoreException) {
            status = HttpStatus.SERVICE_UNAVAILABLE;
        }
        return ProblemDetail.forStatusAndDetail(status, e.getMessage());
    }
}
