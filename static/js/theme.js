// A classic script in the head, so that the first paint already has the right colours.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
