// Back from the provider: send the form that was waiting.
document.getElementById("resume").click();
