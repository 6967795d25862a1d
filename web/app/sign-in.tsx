import { useMutation } from "@tanstack/react-query";
import type { FormEvent } from "react";
import { request } from "../client/api.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Notice } from "../ui/status.tsx";
import logo from "./logo.svg";
import "./sign-in.css";

export default function SignIn({ onSignedIn }: { onSignedIn: () => void }) {
  const signIn = useMutation({
    mutationFn: (form: FormData) =>
      request("POST /auth/session", {
        json: { username: String(form.get("username")), password: String(form.get("password")) },
      }),
    onSuccess: onSignedIn,
  });
  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    signIn.mutate(new FormData(event.currentTarget));
  }
  return (
    <main className="sign-in">
      <form className="card stack" onSubmit={submit}>
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in to Plumbline</h1>
        <Field label="Name">
          {(control) => (
            <input
              {...control}
              name="username"
              autoComplete="username"
              autoCapitalize="none"
              required
            />
          )}
        </Field>
        <Field label="Password">
          {(control) => (
            <input
              {...control}
              name="password"
              type="password"
              autoComplete="current-password"
              required
            />
          )}
        </Field>
        {signIn.error && <Notice tone="danger">{signIn.error.message}</Notice>}
        <Button variant="primary" type="submit" disabled={signIn.isPending}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
